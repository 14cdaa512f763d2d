import { hasWildcard, wildcardMatches } from '../../../expr/wildcard';
import { groupBy, unique } from '../../../model/collections';
import type { Value } from '../../../model/value';
import { sampleOfPattern, type Demand } from './demands';

export function meets(value: Value | undefined, { options }: Demand): boolean {
  return options.some(
    (option) =>
      option === value ||
      (typeof option === 'string' && typeof value === 'string' && wildcardMatches(option, value)),
  );
}

/** For each path, some values that meet all its demands. Undefined if a path has none. */
export function solve(demands: readonly Demand[]): Demand[] | undefined {
  const solved = [...groupBy(demands, ({ path }) => path.join('\n')).values()].map((group) => {
    const options = group.flatMap((each) => each.options);
    const patterns = options
      .filter((option) => typeof option === 'string')
      .filter(hasWildcard)
      .slice(0, 8);
    const samples = patterns.flatMap((pattern) =>
      ['example', ...patterns.map((other) => sampleOfPattern(other)), 'other'].map((filler) =>
        sampleOfPattern(pattern, filler),
      ),
    );
    const literal = options.filter((option) => typeof option !== 'string' || !hasWildcard(option));
    return {
      path: group[0].path,
      options: unique([...literal, ...samples]).filter((value) => group.every((each) => meets(value, each))),
    };
  });
  return solved.every(({ options }) => options.length > 0) ? solved : undefined;
}
