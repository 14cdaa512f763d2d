import { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import type { Node } from '../../model/node';
import { relativePath, resolvePath } from '../../model/paths';
import { describeResource, readResources } from '../../model/resource';
import type { Unread } from '../../model/unit';
import { isOwnedByEngine, readServerConfigurations } from '../../plugin/engines';
import type { Snapshot } from '../../workspace/snapshot';
import { consultedIn } from './consulted';

/** Text that reaches a cluster and whose meaning is not read. A saved inventory keeps these fields. */
export interface BlindSpot {
  /** What it is, and what deploys it. The same on both sides. */
  readonly key: string;
  readonly name: string;
  readonly cause: Unread['cause'];
  readonly awaits?: Unread['awaits'];
  readonly reason: string;
  /** Digests, by the name of each thing that decides it. */
  readonly parts: Readonly<Record<string, string>>;
  /** Whole objects come of it, so that it matters on one side alone too. */
  readonly holdsObjects: boolean;
  readonly clusters: readonly string[];
}

/** One side of a diff. */
export interface Version {
  readonly snapshot: Snapshot;
  /** The folder that corresponds to the other side's. */
  readonly folder: string;
  /** It shows only some sorts of object, like the output of `kubectl get`. The rest are as on the other side. */
  readonly isExcerpt?: boolean;
  readonly isSaved?: boolean;
  /** What a saved inventory recorded of the text that was not read. */
  readonly blindSpots?: readonly BlindSpot[] | undefined;
}

export const ADMISSION_SORT = 'the admission configuration';

/** With the files that only its own configuration leaves out: a new `exclude` must not hide a change. */
export function withHiddenFiles(version: Version, other: Version): Version {
  const { snapshot, folder, isExcerpt } = version;
  const isKept = (path: string): boolean =>
    !other.snapshot.layout.isExcluded(resolvePath(other.folder, relativePath(folder, path)));
  const hides = [...snapshot.sources.keys()].some((path) => snapshot.layout.isExcluded(path) && isKept(path));
  return hides && !isExcerpt ? { ...version, snapshot: snapshot.keeping(isKept) } : version;
}

/** Each cluster with its namesake, or else with the one that has the most files in common. */
export function clusterPairs(before: Version, after: Version): (readonly [Cluster, Cluster])[] {
  const [old, now] = [before.snapshot.clusters, after.snapshot.clusters];
  const pathsOf = (cluster: Cluster, { folder }: Version): string[] =>
    cluster.remembered(clusterPairs, folder, () =>
      unique(cluster.roots.map(({ file }) => relativePath(folder, file.path))),
    );
  const partner = (
    cluster: Cluster,
    own: Version,
    candidates: readonly Cluster[],
    theirs: Version,
  ): Cluster[] => {
    const namesake = candidates.find(({ name }) => name === cluster.name);
    if (namesake) return [namesake];
    const paths = new Set(pathsOf(cluster, own));
    return candidates
      .map((other) => ({ other, shared: pathsOf(other, theirs).filter((path) => paths.has(path)).length }))
      .sort((a, b) => b.shared - a.shared)
      .slice(0, 1)
      .map(({ other }) => other);
  };
  const forward = now.flatMap((cluster) =>
    partner(cluster, after, old, before).map((other) => [other, cluster] as const),
  );
  const backward = old.flatMap((cluster) =>
    partner(cluster, before, now, after).map((other) => [cluster, other] as const),
  );
  const pairs = [...forward, ...backward.filter(([a, b]) => !forward.some(([c, d]) => a === c && b === d))];
  const whole = (version: Version, own: Cluster, other: Cluster): Cluster =>
    version.isExcerpt ? completed(own, other) : version.isSaved ? withConsulted(own, other) : own;
  return pairs.map(([a, b]) => [whole(before, a, b), whole(after, b, a)]);
}

function completed(excerpt: Cluster, whole: Cluster): Cluster {
  const shown = new Set(excerpt.roots.map(sortOf));
  return new Cluster(
    whole.name,
    [...excerpt.roots, ...whole.roots.filter((root) => !shown.has(sortOf(root)))],
    whole.settings,
  );
}

/** A saved inventory leaves these out, which does not make them new. */
function withConsulted(saved: Cluster, other: Cluster): Cluster {
  const held = new Set(saved.collect(readResources).map(describeResource));
  const borrowed = unique(
    consultedIn(other).flatMap(({ object }) =>
      object.kind === 'Namespace' || isOwnedByEngine(object.node) || held.has(describeResource(object))
        ? []
        : object.node,
    ),
  );
  return borrowed.length > 0 ? saved.with({ roots: [...saved.roots, ...borrowed] }) : saved;
}

/** The sorts of object that an excerpt speaks for. */
export function sortsIn({ clusters }: Snapshot): string[] {
  return unique(clusters.flatMap(({ roots }) => roots.flatMap((root) => sortOf(root) ?? [])));
}

function sortOf(root: Node): string | undefined {
  if (root.read(readServerConfigurations).length > 0) return ADMISSION_SORT;
  const [resource] = root.read(readResources);
  if (resource) return resource.group ? `${resource.kind}.${resource.group}` : resource.kind;
  return isOwnedByEngine(root) ? 'Helm values' : undefined;
}
