import type { SourceFile, Span } from '../model/document';
import { Lines } from '../text/lines';

interface IgnoreComment {
  readonly rules: readonly { readonly id: string; readonly span: Span }[];
  readonly reason: string;
  readonly span: Span;
  /** The node that it silences, with all that is nested in it. */
  readonly covers: Span;
}

const COMMENT = /(?<=^|\s)#\s*carveout-ignore:[ \t]*([\w-]+(?:,[ \t]*[\w-]+)*)?(.*)$/dgm;

/**
 * `# carveout-ignore: RULE reason` silences the entry on its line or, on a line of its own, the next one.
 * It goes by indentation, so it works in templates and broken documents too.
 */
export function ignoreComments({ text }: SourceFile): IgnoreComment[] {
  if (!text.includes('carveout-ignore')) return [];
  const lines = new Lines(text);
  const lastLine = lines.positionAt(text.length).line;
  return [...text.matchAll(COMMENT)].map((match) => {
    const { line, character } = lines.positionAt(match.index);
    const standsAlone = lines.lineText(line).slice(0, character).trim() === '';
    let first = line;
    while (standsAlone && first < lastLine && isFiller(lines.lineText(first))) first++;
    const idsStart = match.indices?.[1]?.[0] ?? 0;
    return {
      rules: [...(match[1] ?? '').matchAll(/[\w-]+/g)].map(({ 0: id, index }) => ({
        id,
        span: { start: idsStart + index, end: idsStart + index + id.length },
      })),
      reason: (match[2] ?? '').trim(),
      span: { start: match.index, end: match.index + match[0].length },
      covers: {
        start: lines.offsetAt({ line: first, character: 0 }),
        end: lines.offsetAt({ line: endOfEntry(lines, first, lastLine), character: Infinity }),
      },
    };
  });
}

/** Blank lines, comments, and template actions on a line of their own. */
function isFiller(line: string): boolean {
  return /^\s*(#.*|\{\{.*\}\}|\{%.*%\})?\s*$/.test(line);
}

function endOfEntry(lines: Lines, first: number, lastLine: number): number {
  const head = lines.lineText(first);
  const indent = head.search(/\S/);
  // A document is one node too: the comment stands above its first key.
  const isDocument = /^(apiVersion:|---)/.test(head);
  let last = first;
  for (let line = first + 1; line <= lastLine; line++) {
    const text = lines.lineText(line);
    if (isFiller(text)) continue;
    const depth = text.search(/\S/);
    // A list may stand at the same depth as its key.
    const isOwnList = depth === indent && text.startsWith('- ', depth) && !head.startsWith('-', indent);
    if (isDocument ? text.startsWith('---') : depth <= indent && !isOwnList) break;
    last = line;
  }
  return last;
}
