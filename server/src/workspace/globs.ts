import { load } from '../model/libraries';
import { relativePath } from '../model/paths';

export type Globs = (path: string) => boolean;

/** Tests paths against globs that start at `folder`. A glob that names a folder holds all that is in it. */
export function globs(folder: string, patterns: readonly string[]): Globs {
  const matchers = patterns
    .map((pattern) => pattern.replace(/^\.?\/|\/$/g, ''))
    .flatMap((pattern) => (pattern === '.' || pattern === '' ? ['**'] : [pattern, `${pattern}/**`]))
    .map(
      (pattern) => new (load.minimatch().Minimatch)(pattern, { dot: true, nocomment: true, nonegate: true }),
    );
  const known = new Map<string, boolean>();
  return (path) => {
    if (matchers.length === 0) return false;
    let matches = known.get(path);
    if (matches === undefined) {
      const relative = relativePath(folder, path);
      known.set(path, (matches = matchers.some((matcher) => matcher.match(relative))));
    }
    return matches;
  };
}
