const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '', t: '\t', '"': '"', "'": "'", '\\': '\\' };
/** A log line within JSON within a log line. */
const DEEPEST_QUOTING = 3;
const NARROWEST_TERMINAL = 60;

/** The message as the API server sent it, without what logs and terminals add. */
export function unwrapped(text: string): string {
  // eslint-disable-next-line no-control-regex -- colour codes start with the escape character
  let plain = rejoined(text.replace(/\u001b\[[\d;]*m/g, '').replace(/\r\n?/g, '\n'));
  for (let depth = 0; depth < DEEPEST_QUOTING; depth++) {
    plain = plain.replace(
      /\\(?:u([\da-f]{4})|([nrt"'\\]))/gi,
      (written, code: string | undefined, letter: string) =>
        code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? written),
    );
  }
  return plain;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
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
