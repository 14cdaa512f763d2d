import { Node } from '../model/node';
import { isInside, resolvePath } from '../model/paths';
import { globs } from './globs';
import { docsOf } from './parsed';
import type { Snapshot } from './snapshot';

/**
 * The entries of `include` and `policies` that match no file, as a misspelt one would. An entry of `include` is
 * checked only where all of its folder was read, which `read` tells.
 */
export function unmatchedPaths(snapshot: Snapshot, read: readonly string[]): { at: Node; message: string }[] {
  const paths = [...snapshot.sources.keys()];
  // Not by `snapshot.files`, which would expand every unit as text before a render.
  return [...snapshot.sources.values()].flatMap((source) => {
    const { config } = snapshot.options;
    const [doc] = snapshot.layout.isConfig(source.path) ? docsOf(source) : [];
    if (!doc || (config?.governs === 'all' && config.path !== source.path)) return [];
    const { folder, include, policies } = snapshot.layout.configOf(source.path);
    const unmatched = (key: string, matcherOf: (entry: string) => (path: string) => boolean): Node[] =>
      Node.root(doc)
        .at(key)
        .items()
        .filter(
          ({ string = '' }) => string !== '' && !string.startsWith('!') && !paths.some(matcherOf(string)),
        );
    const isWhole = read.some((path) => path === folder || isInside(path, folder));
    const isAt = (entry: string) => (path: string) => isInside(resolvePath(folder, entry), `${path}/`);
    return [
      ...(include && isWhole ? unmatched('include', (entry) => globs(folder, [entry])) : []),
      ...(policies.length > 0 ? unmatched('policies', isAt) : []),
    ].map((at) => ({
      at,
      message: `${JSON.stringify(at.string)} under ${String(at.parent?.step)} matches no manifest. Correct or remove it.`,
    }));
  });
}
