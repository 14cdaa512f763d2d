import { groupBy } from '../model/collections';
import type { Node } from '../model/node';
import { foldersAbove } from '../model/paths';
import { isGitOps, lineageOf, type Unit, type Unread } from '../model/unit';
import type { DeployedUnit } from './deployed';
import type { WorkspaceFile } from './file';
import { clusterFolders } from './graph/cluster-folder';

/** The objects that one unit takes from one file, or that a file holds which no unit takes. */
export interface Part {
  readonly path: string;
  readonly unit: Unit | undefined;
  /** The files that lead to it, outermost first, and its own. */
  readonly route: readonly string[];
  /** Its cluster folders, its destination and its flavour. Where it has none, it joins all. */
  readonly where: readonly (readonly string[] | undefined)[];
  readonly roots: readonly Node[];
  readonly unread: readonly Unread[];
  /** The clusters that a saved inventory had it in. */
  readonly savedIn?: readonly string[] | undefined;
  /** Set in one part of each unit, which stands for the unit itself. */
  readonly declares?: DeployedUnit;
}

/** In the order of `files`, each of which has at least one. */
export function partsOf(
  files: readonly WorkspaceFile[],
  units: readonly DeployedUnit[],
  skipped: readonly Unread[],
  topOf: (path: string) => string,
): Part[] {
  const folders = clusterFoldersOf(units, topOf);
  const foldersOf = (path: string): readonly string[] | undefined =>
    folders.size === 0
      ? undefined
      : [path, ...foldersAbove(path)].map((each) => folders.get(each)).find(Boolean);
  const ofUnits = units.flatMap((deployed): Part[] => {
    const { unit, roots } = deployed;
    const lineage = lineageOf(unit);
    const route = lineage.map(({ at }) => at.file.path).reverse();
    const clusterOf = (...sources: Unit['source'][]): string[] | undefined => {
      const name = lineage.find(
        ({ source, cluster }) => sources.includes(source) && cluster !== undefined,
      )?.cluster;
      return name === undefined ? undefined : [name];
    };
    const where = [foldersOf(route[0] ?? ''), clusterOf('flux', 'argo'), clusterOf('zarf')];
    return [
      { path: unit.at.file.path, unit, route, where, roots: [], unread: deployed.unread, declares: deployed },
      ...[...groupBy(roots, ({ file }) => file.path)].map(([path, own]) => ({
        path,
        unit,
        route: [...route, path],
        where,
        roots: own,
        unread: [],
      })),
    ];
  });
  const byPath = groupBy(ofUnits, ({ path }) => path);
  const parts = files.flatMap(({ source: { path, stored }, docs, roots, unread }): Part[] => {
    const taken = byPath.get(path) ?? [];
    const own = { path, unit: undefined, route: [path], where: [foldersOf(path)], roots, unread };
    byPath.delete(path);
    if (stored?.some(({ clusters }) => clusters))
      return stored.map(({ clusters }, index) => ({
        ...own,
        roots: roots.filter((root) => root.doc === docs[index] || (!docs.includes(root.doc) && index === 0)),
        savedIn: clusters,
      }));
    if (taken.length === 0) return [own];
    const [counted, deployed] = [new Set(roots), new Set(taken.flatMap((part) => part.roots))];
    const loose = roots.filter((root) => !deployed.has(root));
    return [
      ...(loose.length + unread.length > 0 ? [{ ...own, roots: loose }] : []),
      ...taken.map((part) => ({ ...part, roots: part.roots.filter((root) => counted.has(root)) })),
    ];
  });
  const ofSkipped = skipped.map((unread) => {
    const { path } = unread.at.file;
    return { path, unit: undefined, route: [path], where: [foldersOf(path)], roots: [], unread: [unread] };
  });
  return [...parts, ...[...byPath.values()].flat().filter(({ declares }) => declares), ...ofSkipped];
}

/** Only Flux's Kustomizations and Argo CD's Applications make a folder a cluster. */
function clusterFoldersOf(
  units: readonly DeployedUnit[],
  topOf: (path: string) => string,
): Map<string, string[]> {
  const roots = units.flatMap(({ unit }) => {
    const above = lineageOf(unit.parent);
    if (!isGitOps(unit) || above.some((each) => isGitOps(each) || each.source === 'zarf')) return [];
    return [{ path: (above.at(-1) ?? unit).at.file.path, title: unit.title }];
  });
  return new Map(
    [...groupBy(roots, ({ path }) => topOf(path))].flatMap(([top, own]) => [...clusterFolders(own, top)]),
  );
}
