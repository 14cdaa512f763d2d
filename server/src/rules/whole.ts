import { perObject } from '../model/memo';
import type { Node } from '../model/node';

/**
 * Whether this is a complete object that someone means to apply. What is recovered from a broken document is not,
 * nor is a patch directive, nor a test's assertion about an object's status.
 */
export const isWhole = perObject((root: Node): boolean => {
  const isAssertion = root.at('status').isSet && !root.at('spec').isSet;
  return (
    root.doc.problems.every(({ type }) => type === 'duplicate-key') &&
    root.at('$patch').string === undefined &&
    !isAssertion
  );
});
