import type { Node } from '../../model/node';

/** Whether this key is null only on a path where the template below it writes nothing, as a range over no items does. */
export function isLeftToTemplate(node: Node): boolean {
  if (node.value !== null || node.doc.origin !== 'template') return false;
  const { end } = node.span('key');
  const below = node.file.text.slice(end, end + 1000).replace(/#.*/g, '');
  return /^\s*:\s*\{[{%]/.test(below);
}
