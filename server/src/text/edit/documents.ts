import type { Span } from '../../model/document';
import type { Node } from '../../model/node';
import { chunkAt } from '../chunks';
import { leadOf, lineStart, nextLineStart } from '../layout';
import { branchesIn, deletion, insertion, isBalanced, lineBreakOf, type Change } from './place';

/** From the end of the `---` before the node's document to the start of the one after it. */
function chunkAround(node: Node): Span | undefined {
  const offset = node.span('entry').start;
  const chunk = chunkAt(node.file, offset);
  return chunk && { start: chunk.start, end: chunk.start + chunk.text.length };
}

export function removeDocument(root: Node): Change[] | undefined {
  const { text } = root.file;
  const chunk = chunkAround(root);
  if (!chunk || !isBalanced(root.doc, chunk)) return undefined;
  if (chunk.start > 0) return [deletion(lineStart(text, chunk.start), chunk.end)];
  // Comments at the top of a file are about the file.
  const start = root.doc.origin === 'template' ? 0 : lineStart(text, root.span().start);
  return [deletion(start, chunk.end)];
}

export function addDocument(node: Node, yaml: string): Change[] | undefined {
  const { text, path } = node.file;
  const chunk = chunkAround(node);
  if (!chunk || path.endsWith('.json')) return undefined;
  // In a template it goes under the same conditions as its neighbour.
  const { leftAt } = branchesIn(node.doc, { start: node.doc.span([], 'entry').start, end: chunk.end });
  const ownLine = leftAt !== undefined && leadOf(text, leftAt).trim() === '';
  const at =
    leftAt === undefined ? chunk.end : ownLine ? lineStart(text, leftAt) : nextLineStart(text, leftAt);
  const added = `${text[at - 1] === '\n' ? '' : '\n'}---\n${yaml.replace(/^---\r?\n/, '').trimEnd()}\n`;
  return [insertion(at, added.replace(/\r?\n/g, lineBreakOf(text)))];
}
