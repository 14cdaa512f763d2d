import type { Span } from '../model/document';

/** The scalar being typed, as far as the text before and around the cursor shows. */
export interface Word extends Span {
  readonly quote: '"' | "'" | undefined;
  readonly closed: boolean;
  /** The brackets that are open at the cursor, the innermost last. */
  readonly brackets: string;
  /** Whether a key and its colon stand before it. */
  readonly afterColon: boolean;
  readonly hasColon: boolean;
}

const TEMPLATE_ACTION = /\{\{.*?\}\}|\{%.*?%\}|\$\{[^}\n]*\}/y;
const BLOCK_SCALAR_HEADER = /[|>][-+\d]{0,2}[ \t]*(?:#.*)?\r?\n/y;
const TEMPLATE_ACTIONS = new RegExp(TEMPLATE_ACTION.source, 'g');
const PLAIN_IN_BLOCK = plainScalar('.');
const PLAIN_IN_FLOW = plainScalar(String.raw`[^\r\n,[\]{}]`);

/** Scans one document up to `offset` without needing it to be valid. The span excludes quotes. */
export function wordAt(text: string, offset: number): Word | 'comment' | 'action' | 'block-scalar' {
  let brackets = '';
  let afterColon = false;
  let lineAt = 0;
  let parentColumn = -1;
  let tokenAt = 0;
  const word = (start: number, end: number, quote?: '"' | "'", closed = false): Word => {
    const hasColon = /^[ \t]*:(?:\s|$)/.test(text.slice(end + Number(closed), end + 40));
    const isJsonKey = closed && brackets !== '' && text[end + 1] === ':';
    return { start, end, quote, closed, brackets, afterColon, hasColon: hasColon || isJsonKey };
  };

  for (let at = 0; at <= offset && at < text.length;) {
    const character = text.charAt(at);
    if (character === ' ' && at < offset) {
      at++;
      continue;
    }
    const spaceFollows = (character === ':' || character === '-') && /^\s?$/.test(text.charAt(at + 1));
    const action = character === '{' || character === '$' ? matchAt(TEMPLATE_ACTION, text, at) : '';
    if (at === offset && (action || /[\s#[\]{},:"']/.test(character))) break;
    if (character === '\n') {
      lineAt = ++at;
      if (!brackets) afterColon = false;
    } else if (/\s/.test(character)) at++;
    else if (character === '#' && !text.startsWith('###ZARF', at)) {
      at += matchAt(/.*/y, text, at).length;
      if (at >= offset) return 'comment';
    } else if (!action && '[{'.includes(character))
      [brackets, afterColon, at] = [brackets + character, false, at + 1];
    else if (brackets && ']},'.includes(character)) {
      if (character !== ',') brackets = brackets.slice(0, -1);
      [afterColon, at] = [false, at + 1];
    } else if (character === ':' && (spaceFollows || brackets)) {
      afterColon = true;
      parentColumn = tokenAt - lineAt;
      at++;
    } else if (character === '-' && spaceFollows && !brackets && !afterColon) parentColumn = at++ - lineAt;
    else if (!brackets && '|>'.includes(character) && matchAt(BLOCK_SCALAR_HEADER, text, at)) {
      at += matchAt(
        new RegExp(`.*(?:\\r?\\n(?: {${Math.max(parentColumn, 0) + 1}}.*|[ \\t]*(?=\\r?\\n)))*`, 'y'),
        text,
        at,
      ).length;
      const column = offset - text.lastIndexOf('\n', offset - 1) - 1;
      if (at >= offset && column > parentColumn) return 'block-scalar';
      if (at >= offset) return { ...word(offset, offset), afterColon: false };
    } else if (character === '"' || character === "'") {
      tokenAt = at;
      const body = matchAt(character === '"' ? /(?:[^"\\\r\n]|\\.)*/y : /(?:[^'\r\n]|'')*/y, text, at + 1);
      const end = at + 1 + body.length;
      const closed = text[end] === character;
      if (offset <= end)
        return word(at + 1, closed || !brackets ? end : Math.max(offset, at + 1), character, closed);
      at = end + Number(closed);
    } else {
      tokenAt = at;
      const end = at + Math.max(1, matchAt(brackets ? PLAIN_IN_FLOW : PLAIN_IN_BLOCK, text, at).length);
      const actions = offset < end ? [...text.slice(at, end).matchAll(TEMPLATE_ACTIONS)] : [];
      if (actions.some(({ 0: found, index }) => at + index < offset && offset < at + index + found.length))
        return 'action';
      if (offset <= end) return word(at, Math.max(offset, at + text.slice(at, end).trimEnd().length));
      at = end;
    }
  }
  return word(offset, offset);
}

function matchAt(sticky: RegExp, text: string, at: number): string {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0] ?? '';
}

function plainScalar(character: string): RegExp {
  return new RegExp(
    String.raw`(?:${TEMPLATE_ACTION.source}|(?!:(?:[\s,]|$)|\s#(?!##ZARF))${character})+`,
    'y',
  );
}
