import { firstIndex } from '../model/collections';
import type { Doc, Span } from '../model/document';
import { Node } from '../model/node';
import { childrenOf } from './edit/place';

interface NodeAt {
  readonly node: Node;
  readonly part: 'key' | 'value';
  /** For a string: how many of its characters stand before the offset. */
  readonly offsetInString?: number;
}

/** The innermost place at an offset of well-formed text, also inside a template's branches. */
export function nodeAt(docs: readonly Doc[], offset: number): NodeAt | undefined {
  let deepest: NodeAt | undefined;
  for (const doc of docs.flatMap((each) => [each, ...each.variants])) {
    const root = Node.root(doc);
    const found = touches(root.span('entry'), offset) ? descend(root, offset) : undefined;
    if (found && (!deepest || rank(found) > rank(deepest))) deepest = found;
  }
  return deepest;
}

function rank({ node, part, offsetInString }: NodeAt): number {
  return node.path.length * 2 + (part === 'key' || offsetInString !== undefined ? 1 : 0);
}

function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

function descend(node: Node, offset: number): NodeAt {
  if (typeof node.step === 'string' && touches(node.span('key'), offset)) return { node, part: 'key' };
  const child = childrenOf(node).find((candidate) => touches(candidate.span('entry'), offset));
  if (child) return descend(child, offset);
  if (node.string === undefined) return { node, part: 'value' };
  const endsAfter = (index: number): boolean =>
    node.doc.spanInString(node.path, index, index + 1).end > offset;
  return { node, part: 'value', offsetInString: firstIndex(node.string.length, endsAfter) };
}
