import { groupBy } from '../../../model/collections';

const ESCAPES: Readonly<Record<string, string>> = {
  ' ': ' ',
  n: '\n',
  r: '',
  t: '\t',
  '"': '"',
  "'": "'",
  '\\': '\\',
};
/** A log line within JSON within a log line. */
const DEEPEST_QUOTING = 3;
const NARROWEST_TERMINAL = 60;

/** What a CI log, Terraform, a container's log or a quotation puts before each line. */
const MARGIN =
  /^(?:(?:[^\t\n]{1,80}\t){0,2}\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z-]*\]?|\[[\w./:-]{1,200}\]|[\w.-]{1,80} +\||[│|>#])(?: |$)/;
const QUOTED_MESSAGE = /\bmessage: "(?:[^"\\]|\\[^])*"/g;

/** The message as the API server sent it, without what logs and terminals add. */
export function unwrapped(text: string): string {
  // eslint-disable-next-line no-control-regex -- colour codes start with the escape character
  const lines = text.replace(/\u001b\[[\d;]*m/g, '').split(/\r\n?|\n/);
  let plain = rejoined(withoutMargins(lines).join('\n'))
    .replace(QUOTED_MESSAGE, unfolded)
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'");
  for (let depth = 0; depth < DEEPEST_QUOTING; depth++) {
    plain = plain.replace(
      /\\(?:u([\da-f]{4})|([nrt"'\\ ]))/gi,
      (written, code: string | undefined, letter: string) =>
        code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? written),
    );
  }
  return plain;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** A margin is told from text by standing before several lines, with only its digits changing. */
function withoutMargins(lines: readonly string[]): readonly string[] {
  const marginOf = (line: string): string => MARGIN.exec(line)?.[0] ?? '';
  const shapeOf = (line: string): string => marginOf(line).replace(/\d+/g, '0').trim();
  let rest = lines;
  for (let depth = 0; depth < DEEPEST_QUOTING; depth++) {
    const alike = groupBy(rest, shapeOf);
    rest = rest.map((line) =>
      alike.get(shapeOf(line))?.[1] === undefined ? line : line.slice(marginOf(line).length),
    );
  }
  return rest;
}

/** YAML breaks a long quoted string over lines, and writes the string's own breaks as escapes. */
function unfolded(quoted: string): string {
  return quoted.replace(/(\\?)\n */g, (_, escaped: string) => (escaped ? '' : ' '));
}

/** A terminal breaks lines at its width, even within a word. Several lines of the greatest length give that away. */
function rejoined(text: string): string {
  const lines = text.split('\n');
  const width = lines.reduce((widest, { length }) => Math.max(widest, length), 0);
  const isCut = (index: number): boolean =>
    lines[index]?.length === width && !endsByItself(lines[index] ?? '', lines[index + 1] ?? '');
  const cuts = lines.filter((_, index) => isCut(index)).length;
  const isWithinWord = (index: number): boolean => isCut(index) && !/\s$/.test(lines[index] ?? '');
  if (width < NARROWEST_TERMINAL || cuts < 2 || !lines.some((_, index) => isWithinWord(index))) return text;
  return lines.map((line, index) => (isCut(index) ? line : `${line}\n`)).join('');
}

/** YAML goes on indented, or with the next policy. */
function endsByItself(line: string, next: string): boolean {
  return next === '' || next.startsWith('  ') || (/['/.]$/.test(line) && /^[\w.-]+:$/.test(next));
}
