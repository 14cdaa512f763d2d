const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35 } as const;
export type Style = keyof typeof CODES;

const IN_COLOUR = usesColour();

function usesColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY === true && TERM !== 'dumb';
}

/** One line of users' text, with nothing that a terminal would act on. */
export function plain(text: string): string {
  return text.replace(/[\t\r\n]/g, ' ').replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD');
}

export function styled(style: Style, text: string): string {
  return IN_COLOUR ? `\x1b[${CODES[style]}m${plain(text)}\x1b[0m` : plain(text);
}

/** Results go to standard output. */
export function print(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

export function printJson(value: unknown): void {
  print([JSON.stringify(value, null, 2)]);
}

/** All else goes to standard error. */
export function note(text: string): void {
  endProgress();
  process.stderr.write(`${plain(text)}\n`);
}

/** A line on a terminal that the next one replaces. It stays hidden during a short run. */
export function progress(text: string): void {
  if (process.stderr.isTTY && performance.now() > 700) process.stderr.write(`\r\x1b[K${plain(text)}`);
}

export function endProgress(): void {
  progress('');
}

/** Rows of cells as aligned lines. */
export function table(
  rows: readonly (readonly { readonly text: string; readonly style?: Style }[])[],
): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.text.length ?? 0));
  const widths = (rows[0] ?? []).map((_, column) => widthOf(column));
  return rows.map((row) =>
    row
      .map(
        ({ text, style }, column) =>
          (style ? styled(style, text) : plain(text)) + ' '.repeat((widths[column] ?? 0) - text.length),
      )
      .join('   ')
      .trimEnd(),
  );
}
