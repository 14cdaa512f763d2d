import { trimmedEnd } from './layout';
import { plainValue } from './scalars';
import { plainScalar, type Scalar } from './tree';

const ESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  t: '\t',
  r: '\r',
  '"': '"',
  '\\': '\\',
  '/': '/',
  ' ': ' ',
};
const FOLD = /(?:(?<![ \t])[ \t]+)?\r?\n(?:[ \t]*\r?\n)*[ \t]*/g;
const FOLD_OR_ESCAPE = new RegExp(String.raw`\\(?:u[\da-fA-F]{4}|\r?\n[ \t]*|[^])|${FOLD.source}`, 'g');

function folded(blank: string): string {
  return '\n'.repeat(blank.split('\n').length - 2) || ' ';
}

/** Each of these gives undefined for what the full parser must look at. */

export function scanQuoted(text: string, start: number): Scalar | undefined {
  const quote = text[start];
  let end = start + 1;
  for (; text[end] !== quote || (quote === "'" && text[end + 1] === "'"); end++) {
    if (end >= text.length) return undefined;
    if (text[end] === (quote === '"' ? '\\' : "'")) end++;
  }
  const body = text.slice(start + 1, end++);
  if (quote === "'") {
    const value = body.includes('\n') ? body.replace(FOLD, folded) : body;
    return { type: 'scalar', style: 'single', value: value.replaceAll("''", "'"), start, end };
  }
  let isUsual = true;
  const decode = (found: string): string => {
    if (!found.startsWith('\\')) return folded(found);
    if (found.includes('\n')) return '';
    if (found.length === 6) return String.fromCharCode(parseInt(found.slice(2), 16));
    isUsual &&= found.charAt(1) in ESCAPES;
    return ESCAPES[found.charAt(1)] ?? '';
  };
  const value = /[\\\n]/.test(body) ? body.replace(FOLD_OR_ESCAPE, decode) : body;
  return isUsual && !/\\(?:\r?\n|[ \t])[ \t]*\r?\n/.test(body)
    ? { type: 'scalar', style: 'double', value, start, end }
    : undefined;
}

/** Where an unquoted scalar ends on its line: before `: `, a comment, or in flow style a comma or bracket. */
export function plainLineEnd(text: string, start: number, inFlow: boolean): number {
  let end = start;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 10 || code === 13) break;
    if (code === 32 || code === 9) continue;
    if (code === 35 && at > end) break;
    if (code === 58 && !(text.charCodeAt(at + 1) > 32 && !(inFlow && ',[]{}'.includes(text.charAt(at + 1)))))
      break;
    if (inFlow && (code === 44 || code === 91 || code === 93 || code === 123 || code === 125)) break;
    end = at + 1;
  }
  return end;
}

export function plainBetween(text: string, start: number, end: number): Scalar {
  const written = text.slice(start, end);
  return plainScalar(
    written.includes('\n') ? written.replace(FOLD, folded) : plainValue(written),
    start,
    end,
  );
}

/** A `|` or `>` scalar whose key or dash stands at `column`. */
export function scanBlockScalar(text: string, start: number, column: number): Scalar | undefined {
  const firstLine = text.indexOf('\n', start) + 1;
  const header = /^([|>])(-?)(?: +#.*| *)\r?\n$/.exec(text.slice(start, firstLine));
  if (!header) return undefined;
  const lines: string[] = [];
  let [indent, end, kept] = [-1, start, 0];
  for (let at = firstLine; at < text.length;) {
    const next = text.indexOf('\n', at) + 1;
    const line = text.slice(at, next || text.length).replace(/\r?\n$/, '');
    const depth = line.search(/[^ ]/);
    if (depth < 0 && line.length > Math.max(indent, 0)) return undefined;
    if (depth >= 0) {
      if (line[depth] === '\t' && depth <= Math.max(indent, column + 1)) return undefined;
      if (indent < 0) indent = Math.max(depth, column + 1);
      if (depth < indent) break;
      if (next === 0 && !header[2]) return undefined;
      [end, kept] = [at + trimmedEnd(line, 0, line.length), lines.length + 1];
    }
    lines.push(line.slice(Math.max(indent, 0)));
    at = next || text.length;
  }
  if (kept === 0 || column < 0) return undefined;
  const literal = header[1] === '|';
  const body = lines.slice(0, kept).join('\n');
  // Folding leaves the breaks around a line that is indented further.
  const fold = (_: string, line: string, breaks: string): string => line + (breaks.slice(1) || ' ');
  const value = literal ? body : body.replace(/(?<=^|\n)([^ \t\n][^\n]*)(\n+)(?=[^ \t\n])/g, fold);
  return {
    type: 'scalar',
    style: literal ? 'literal' : 'folded',
    value: header[2] ? value : `${value}\n`,
    start,
    end,
  };
}
