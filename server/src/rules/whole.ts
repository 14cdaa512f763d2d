import type { Node } from '../model/node';

/** What is recovered from a broken document may lack keys, or hold them in the wrong place. */
export function isWhole({ doc }: Node): boolean {
  return doc.problems.every(({ type }) => type === 'duplicate-key');
}
