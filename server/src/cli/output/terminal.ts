import picocolors from 'picocolors';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta';

// On its own, picocolors also colours a pipe on Windows and in CI.
const { FORCE_COLOR = '' } = process.env;
const colours = picocolors.createColors(
  picocolors.isColorSupported && (FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY === true),
);

/** Printable ASCII with no `#`, and no `::` at its start. */
const HARMLESS = /^(?! *::)[ -"$-~]*$/;

/**
 * One line of users' text, with nothing that a terminal or a CI log would act on. A zero-width space breaks up
 * the commands of GitHub Actions and Azure Pipelines.
 */
export function plain(text: string): string {
  if (HARMLESS.test(text)) return text;
  return text
    .replace(/[\t\r\n]/g, ' ')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD')
    .replace(/^\s*:(?=:)|#(?=#(vso)?\[)/gi, '$&\u200b');
}

export function styled(style: Style, text: string): string {
  return colours[style](plain(text));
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
