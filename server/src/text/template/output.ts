import { lastAtOrBefore } from '../../model/collections';
import type { Span } from '../../model/document';
import { indentOf, trimmedEnd } from '../layout';

interface Segment {
  /** Where it starts in the output. */
  readonly at: number;
  readonly source: Span;
  readonly verbatim: boolean;
}

/** The text that one path through a template prints, with the way back to the template. */
export class Output {
  private readonly parts: string[] = [];
  private readonly segments: Segment[] = [];
  length = 0;

  /** Everything from the `from`th piece on. */
  text(from = 0): string {
    return this.parts.slice(from).join('');
  }

  get pieces(): number {
    return this.parts.length;
  }

  add(text: string, source: Span, verbatim = false): void {
    if (text === '') return;
    this.parts.push(text);
    this.segments.push({ at: this.length, source, verbatim });
    this.length += text.length;
  }

  /** The last line that is not blank, or its end if it is long. */
  lastLine(): string {
    const recent = this.text(Math.max(0, this.parts.length - 12));
    const end = trimmedEnd(recent, 0, recent.length);
    return recent.slice(recent.lastIndexOf('\n', end - 1) + 1, end);
  }

  /** An indentation that keeps a new line inside a block scalar, if one is open. */
  continuingIndent(): number {
    const line = this.lastLine();
    return /(?:^|\s)[|>][-+\d]*$/.test(line) ? line.search(/[^ -]|$/) + 2 : indentOf(line);
  }

  /** Drops the blanks that the last piece ends with. */
  trimEnd(): void {
    const last = this.parts.pop() ?? '';
    const kept = last.slice(0, trimmedEnd(last, 0, last.length));
    this.length -= last.length - kept.length;
    if (kept) this.parts.push(kept);
    else this.segments.pop();
  }

  /** What an action printed maps to the whole action. */
  toSource({ start, end }: Span): Span {
    const [first, last] = [this.segmentAt(start), this.segmentAt(Math.max(0, end - 1))];
    if (!first || !last) return { start: 0, end: 0 };
    const to = last.verbatim ? last.source.start + end - last.at : last.source.end;
    const from = first.verbatim ? first.source.start + start - first.at : first.source.start;
    return { start: start === end ? to : from, end: start === end ? to : Math.max(from, to) };
  }

  private segmentAt(offset: number): Segment | undefined {
    return this.segments[lastAtOrBefore(this.segments, ({ at }) => at, offset)];
  }
}
