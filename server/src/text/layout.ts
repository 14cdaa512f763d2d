/** Small questions about the line around an offset. */

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Before the line ending. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end < 0) return text.length;
  return end > offset && text[end - 1] === '\r' ? end - 1 : end;
}

export function nextLineStart(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** What stands before `offset` on its line. */
export function leadOf(text: string, offset: number): string {
  return text.slice(lineStart(text, offset), offset);
}

export function indentOf(line: string): number {
  return line.search(/[^ ]|$/);
}

/** `end`, moved back over white space, but not past `start`. */
export function trimmedEnd(text: string, start: number, end: number): number {
  while (end > start && ' \t\r\n'.includes(text.charAt(end - 1))) end--;
  return end;
}

/** The same offsets with `\n` for each `\r` that ends a line by itself. */
export function withoutBareReturns(text: string): string {
  return text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
}
