import type { Span } from '../model/document';
import { nextLineStart } from './layout';
import type { Scalar } from './tree';

const ESCAPE_LENGTHS: Readonly<Record<string, number>> = { x: 4, u: 6, U: 10 };

/** Gives the place in `text` of any part of `content`, which is what the scalar decodes to. */
export function stringOffsets(text: string, scalar: Scalar, content: string): (part: Span) => Span {
  const { style } = scalar;
  const isBlock = style === 'literal' || style === 'folded';
  const quotes = style === 'single' || style === 'double' ? 1 : 0;
  const last = scalar.end - quotes;
  const first = isBlock ? Math.min(nextLineStart(text, scalar.start), last) : scalar.start + quotes;
  const starts: number[] = [];
  const ends: number[] = [];
  let at = first;
  const take = (written: number, decoded: number): void => {
    for (let count = 0; count < decoded; count++) {
      starts.push(at);
      ends.push(at + written);
    }
    at += written;
  };

  while (at < last && starts.length < content.length) {
    const blank = blankRun(text, at);
    if (style === 'double' && text[at] === '\\') {
      const lineBreak = /^\r?\n/.test(text.slice(at + 1, at + 3));
      const width = text[at + 1] === 'U' && (content.codePointAt(starts.length) ?? 0) > 0xffff ? 2 : 1;
      if (lineBreak) take(1 + blankRun(text, at + 1).length, blankRun(text, at + 1).split('\n').length - 2);
      else take(ESCAPE_LENGTHS[text.charAt(at + 1)] ?? 2, width);
    } else if (style === 'single' && text[at] === "'") take(2, 1);
    else if (isBlock && blank) {
      const decoded = blankRun(content, starts.length).length;
      // A line break belongs to the end of its line, and kept indentation to the text after it.
      const leading = at > first && decoded > 0 ? 1 : 0;
      take(leading, leading);
      take(blank.length - decoded, 0);
      for (let count = leading; count < decoded; count++) take(1, 1);
    } else if (blank.includes('\n')) take(blank.length, Math.max(1, blank.split('\n').length - 2));
    else for (let count = blank.length || 1; count > 0; count--) take(1, 1);
  }

  return ({ start, end }) => {
    const from = starts[start] ?? last;
    return { start: from, end: end > start ? (ends[end - 1] ?? last) : from };
  };
}

function blankRun(text: string, start: number): string {
  let end = start;
  while (end < text.length && ' \t\r\n'.includes(text.charAt(end))) end++;
  return text.slice(start, end);
}
