import type { SourceFile, Span } from '../model/document';
import { chunkAt } from '../text/chunks';
import { lineEnd, lineStart } from '../text/layout';

/** A line at the top level of a YAML document, with at most one bare word on it. */
interface TopLine {
  /** The word. */
  readonly span: Span;
  /** Its part before the cursor. */
  readonly typed: string;
  /** The document's other lines, without blank ones, comments and template actions. */
  readonly others: readonly string[];
}

const FILLER = /^\s*(#.*|\{\{.*\}\}|\{%.*%\})?\s*$/;

export function topLineAt(source: SourceFile, offset: number): TopLine | undefined {
  const { text } = source;
  const [start, end] = [lineStart(text, offset), lineEnd(text, offset)];
  const word = /^([a-z][\w-]*)?[ \t]*$/i.exec(text.slice(start, end));
  const span = { start, end: start + (word?.[1]?.length ?? 0) };
  const others = word && offset <= span.end ? linesBeside(source, offset) : undefined;
  return others && { span, typed: text.slice(start, offset), others };
}

/** The lines of the cursor's document that hold content, but for the cursor's own. Undefined in JSON. */
export function linesBeside(source: SourceFile, offset: number): string[] | undefined {
  const { path, text } = source;
  const chunk = chunkAt(source, offset);
  if (!chunk || /\.jsonc?$/.test(path)) return undefined;
  const before = text.slice(chunk.start, lineStart(text, offset));
  const after = text.slice(lineEnd(text, offset), chunk.start + chunk.text.length);
  return `${before}${after}`.split(/\r?\n/).filter((line) => !FILLER.test(line));
}
