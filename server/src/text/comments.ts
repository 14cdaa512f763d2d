import type { Span } from '../model/document';
import { leadOf, lineEnd, lineStart } from './layout';
import type { Item, Tree } from './tree';

/** The comments directly above `item` and at the end of its first line. `root` tells comments from strings. */
export function commentsOf(text: string, root: Tree, item: Item): string[] {
  const comments: string[] = [];
  const startsLine = /^[\s-]*$/.test(leadOf(text, item.start));
  for (let end = lineStart(text, item.start) - 1; startsLine && end > 0; end = lineStart(text, end) - 1) {
    const line = text.slice(lineStart(text, end), end);
    const hash = lineStart(text, end) + line.indexOf('#');
    if (!line.trimStart().startsWith('#') || isInString(text, root, hash)) break;
    comments.unshift(line.trim().slice(1).trim());
  }
  const rest = text.slice(item.start, lineEnd(text, item.start));
  const hash = [...rest.matchAll(/\s#/g)].find(
    ({ index }) => !isInString(text, root, item.start + index + 1),
  );
  if (hash) comments.push(rest.slice(hash.index + 2).trim());
  return comments;
}

function isInString(text: string, tree: Tree, offset: number): boolean {
  if (!holds(tree, offset) || tree.type === 'alias') return false;
  if (tree.type === 'scalar')
    return (tree.style !== 'literal' && tree.style !== 'folded') || offset > lineEnd(text, tree.start);
  const children: readonly Item[] = tree.type === 'map' ? tree.entries : tree.items;
  if (tree.type === 'map' && tree.entries.some(({ key }) => holds(key, offset))) return true;
  return children.some((child) => isInString(text, child.value, offset));
}

function holds({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset < end;
}
