import { lastAtOrBefore } from '../model/collections';
import type { SourceFile } from '../model/document';
import { perObject } from '../model/memo';

/** Both start at 0; `character` counts UTF-16 units. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

/** Converts between offsets and positions in one text. */
export class Lines {
  private readonly starts: number[] = [0];

  constructor(private readonly text: string) {
    for (const match of text.matchAll(/\r\n?|\n/g)) this.starts.push(match.index + match[0].length);
  }

  positionAt(offset: number): Position {
    const line = lastAtOrBefore(this.starts, (start) => start, offset);
    return { line, character: offset - (this.starts[line] ?? 0) };
  }

  offsetAt({ line, character }: Position): number {
    return (this.starts[line] ?? this.text.length) + Math.min(character, this.lineText(line).length);
  }

  /** Without its line ending. */
  lineText(line: number): string {
    return this.text
      .slice(this.starts[line] ?? this.text.length, this.starts[line + 1])
      .replace(/\r?\n$|\r$/, '');
  }
}

export const linesOf = perObject((file: SourceFile) => new Lines(file.text));
