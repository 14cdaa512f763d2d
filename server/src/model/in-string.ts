import type { Span } from './document';
import type { Location } from './finding';
import type { Node } from './node';

/** Where a part of the string at `node` stands in its file. */
export function locationInString(node: Node, { start, end }: Span): Location {
  return { file: node.file, span: node.doc.spanInString(node.path, start, end) };
}
