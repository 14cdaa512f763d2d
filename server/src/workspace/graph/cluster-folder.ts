import { groupBy, unique } from '../../model/collections';
import { baseName, folderOf, foldersAbove, isInside } from '../../model/paths';

const BOOTSTRAP = /^(.*)\/flux-system\/(gotk-sync|kustomization)\.ya?ml$/;
const CLUSTER_FOLDER = /^(.*\/(?:clusters?|environments?|envs?)\/[^/]+)\//;
const SHARED_FOLDER = /\/_?(base|common|shared|templates?|components?)$/;

/** A Flux Kustomization or an Application that neither tool deploys. */
interface Root {
  readonly path: string;
  readonly title: string;
}

export function isFluxBootstrap(path: string): boolean {
  return BOOTSTRAP.test(path);
}

/** The folder of one cluster that this file lies in, going by the names that Flux's and Argo CD's guides use. */
export function clusterFolderOf(path: string, top: string): string | undefined {
  const below = isInside(top, path) ? path.slice(top.length) : path;
  const folder = (BOOTSTRAP.exec(below) ?? CLUSTER_FOLDER.exec(below))?.[1];
  if (folder === undefined || SHARED_FOLDER.test(folder)) return undefined;
  return path.slice(0, path.length - below.length) + folder;
}

/**
 * The folders that set clusters apart, each with the clusters that it belongs to, which go by their first folder.
 * They are those with such a name, and those that tell apart roots which one cluster could not hold, because they
 * have the same name.
 */
export function clusterFolders(roots: readonly Root[], top: string): Map<string, string[]> {
  const named = unique(roots.flatMap(({ path }) => clusterFolderOf(path, top) ?? []));
  const rivals = [...groupBy(roots, ({ title }) => title).values()].flatMap((namesakes) => {
    const paths = unique(namesakes.map(({ path }) => path));
    const others = paths.filter((path) => clusterFolderOf(path, top) === undefined);
    const apart = others.length > 1 ? others.map((path) => distinguishingPlace(path, others)) : [];
    return [[...paths.flatMap((path) => clusterFolderOf(path, top) ?? []), ...apart]];
  });
  const folders = unique(rivals.flat());
  if (folders.length < 2) return new Map();
  const siblings = [...groupBy(folders, folderOf).values()];
  const nested = folders.map((folder) => [
    folder,
    ...foldersAbove(folder).filter((each) => folders.includes(each)),
  ]);
  return combined(joined([...rivals, ...siblings, ...nested]), new Set(named));
}

/** Merges the lists that share an item. */
function joined(lists: readonly (readonly string[])[]): string[][] {
  const families = new Map<string, readonly string[]>();
  for (const list of lists) {
    const family = unique(unique(list.map((item) => families.get(item) ?? [item])).flat());
    for (const item of family) families.set(item, family);
  }
  return unique([...families.values()]).map((family) => family.toSorted());
}

/**
 * A cluster has one folder of each family: `shop/prod` excludes `shop/test`, but not `policies/prod`. Folders of one name
 * go together. Where no name tells, the variants of one app are dealt out, so that no cluster is without that app.
 */
function combined(families: readonly string[][], named: ReadonlySet<string>): Map<string, string[]> {
  const isNamed = (family: readonly string[]): boolean => family.some((folder) => named.has(folder));
  const clusters: string[][] = [];
  const order = families.toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a)) || b.length - a.length);
  for (const family of order) {
    const namesakeOf = (folder: string): string[] | undefined =>
      family.some((other) => other !== folder && baseName(other) === baseName(folder))
        ? undefined
        : clusters.find(([first = '']) => baseName(first) === baseName(folder));
    const namesakes = family.map(namesakeOf);
    const open = isNamed(family) || namesakes.some(Boolean) ? [] : clusters.filter((each) => !isNamed(each));
    for (const [index, folder] of family.entries()) {
      const home = namesakes[index] ?? open[index];
      if (home) home.push(folder);
      else clusters.push([folder]);
    }
    for (const cluster of open.slice(family.length)) cluster.push(...family.slice(0, 1));
  }
  const memberships = clusters.flatMap((cluster) =>
    cluster.map((folder) => ({ folder, first: cluster[0] ?? folder })),
  );
  return new Map(
    [...groupBy(memberships, ({ folder }) => folder)].map(([folder, own]) => [
      folder,
      own.map(({ first }) => first),
    ]),
  );
}

/** The outermost folder that holds this path and none of the others; failing that, the path. */
export function distinguishingPlace(path: string, paths: readonly string[]): string {
  const isOwn = (folder: string): boolean =>
    paths.every((other) => other === path || !isInside(folder, other));
  return foldersAbove(path).findLast(isOwn) ?? path;
}
