import { firstWhere } from '../model/collections';
import type { SourceFile } from '../model/document';
import { perObject } from '../model/memo';
import { withoutBareReturns } from './layout';

/** The text of one document, without its `---`. */
export interface Chunk {
  readonly start: number;
  readonly text: string;
}

const SEPARATOR = /^(?:---|\.\.\.)(?=\s|$)/gm;
const DIRECTIVES = /^(?:[ \t]*(?:#.*)?\r?\n)*%(?:YAML|TAG) /;
const JSON_OBJECT = /^\s*\{\s*"/;
const BETWEEN_JSON_OBJECTS = /(?<=\}\r?\n)(?=\{)/;

/** Splits by lines before any parsing, as kubectl does, so that no mistake reaches past its own document. */
export function splitDocuments(text: string): Chunk[] {
  const chunks: Chunk[] = [];
  let start = 0;
  const cutAt = (end: number): void => {
    const part = text.slice(start, end);
    if (part.includes('%') && DIRECTIVES.test(part.slice(0, 2000))) return;
    for (const piece of JSON_OBJECT.test(part) ? part.split(BETWEEN_JSON_OBJECTS) : [part]) {
      chunks.push({ start, text: piece });
      start += piece.length;
    }
  };
  for (const separator of text.matchAll(SEPARATOR)) {
    cutAt(separator.index);
    start = separator.index + separator[0].length;
  }
  cutAt(text.length);
  return chunks;
}

/** The document that an offset lies in or follows. */
export function chunkAt(file: SourceFile, offset: number): Chunk | undefined {
  const chunks = chunksOf(file);
  return chunks[firstWhere(chunks, ({ start }) => start > offset) - 1];
}

const chunksOf = perObject(({ text }: SourceFile): readonly Chunk[] =>
  splitDocuments(withoutBareReturns(text)),
);
