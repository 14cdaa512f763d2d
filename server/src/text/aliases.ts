import type { TextProblem } from '../model/document';
import { limitProblem, MOST_ALIASED_VALUES, MOST_NESTING } from './limits';
import type { Tree } from './tree';

interface Extent {
  readonly values: number;
  readonly levels: number;
}

const SINGLE: Extent = { values: 1, levels: 0 };

/** The first alias that would take the document past a limit. It is measured, not expanded. */
export function aliasPastLimit(document: Tree): TextProblem | undefined {
  const extents = new Map<Tree, Extent>();
  let aliased = 0;
  let problem: TextProblem | undefined;

  function measure(tree: Tree, depth: number): Extent {
    if (tree.type === 'scalar' || problem) return SINGLE;
    if (tree.type === 'alias') {
      const extent = extents.get(tree.target) ?? measure(tree.target, depth);
      const span = { start: tree.start, end: tree.end };
      if ((aliased += extent.values) > MOST_ALIASED_VALUES) problem ??= limitProblem('aliases', span);
      if (depth + extent.levels > MOST_NESTING) problem ??= limitProblem('nesting', span);
      return extent;
    }
    const extent = { values: 1, levels: 1 };
    for (const { value } of tree.type === 'map' ? tree.entries : tree.items) {
      const { values, levels } = measure(value, depth + 1);
      extent.values += values;
      extent.levels = Math.max(extent.levels, levels + 1);
    }
    extents.set(tree, extent);
    return extent;
  }

  measure(document, 0);
  return problem;
}
