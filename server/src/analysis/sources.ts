import { readWorkloads } from '../kubernetes/requests/workloads';
import { groupBy, unique } from '../model/collections';
import type { Node } from '../model/node';
import { folderOf, relativePath } from '../model/paths';
import { lineageOf, type Unit, type Unread } from '../model/unit';
import { display } from '../model/unknown';
import type { DeployedUnit } from '../workspace/deployed';
import type { Snapshot } from '../workspace/snapshot';

/** One unit in the tree of what is deployed. */
export interface SourceEntry {
  readonly title: string;
  readonly source: Unit['source'];
  readonly at: Node;
  /** `partly read` and `unread` come with entries in `unread`. */
  readonly state: 'read' | 'rendered' | 'partly read' | 'unread';
  readonly namespace: string | undefined;
  /** The charts and folders that it builds. */
  readonly builds: readonly string[];
  /** The units that it waits for. */
  readonly after: readonly string[];
  readonly objects: number;
  readonly unread: readonly Unread[];
  readonly children: readonly SourceEntry[];
}

export interface ClusterSources {
  readonly name: string;
  readonly units: readonly SourceEntry[];
  /** The files with objects that no unit deploys, which are taken as they are. */
  readonly looseFiles: readonly string[];
  /** What is unread and belongs to no unit. */
  readonly unread: readonly Unread[];
}

/** For each cluster, what deploys what. */
export function sourcesOf(snapshot: Snapshot): ClusterSources[] {
  const deployed = new Set(snapshot.units.flatMap(({ roots }) => roots));
  const shown = new Set(snapshot.askedUnits.flatMap(({ unit }) => lineageOf(unit)));
  const { askedClusters } = snapshot;
  const deployments = snapshot.deployments.filter(({ cluster }) => askedClusters.includes(cluster));
  return deployments.map(({ cluster, units: all }) => {
    const units = all.filter(({ unit }) => shown.has(unit));
    const present = new Set<Unit | undefined>(units.map(({ unit }) => unit));
    const below = groupBy(units, ({ unit: { parent } }) => (present.has(parent) ? parent : undefined));
    const entryOf = (each: DeployedUnit): SourceEntry => {
      const { unit, expansion, docs, unread } = each;
      const objects = docs.filter(({ built }) => !built.isValues).length;
      const whole = expansion.isRendered ? 'rendered' : 'read';
      return {
        title: titleOf(unit, snapshot.options.root),
        source: unit.source,
        at: unit.at,
        state: unread.length === 0 ? whole : objects > 0 ? 'partly read' : 'unread',
        namespace: unit.namespace === undefined ? undefined : display(unit.namespace),
        builds: unique(expansion.builds),
        after: unit.after ?? [],
        objects,
        unread,
        children: (below.get(unit) ?? []).map(entryOf),
      };
    };
    const loose = cluster.roots.filter((root) => !root.doc.unit && !deployed.has(root) && isObject(root));
    return {
      name: cluster.name,
      units: (below.get(undefined) ?? []).map(entryOf),
      looseFiles: unique(loose.map(({ file }) => file.path)).filter((path) => snapshot.isReached(path)),
      unread: cluster.unread.filter(({ unit, at }) => !unit && snapshot.isReached(at.file.path)),
    };
  });
}

/** The files that hold objects and are not deployed, with the reason. */
export function leftOutOf(snapshot: Snapshot): { path: string; reason: string }[] {
  return [...snapshot.files].flatMap(([path, { role, missingEntry }]) => {
    if (!snapshot.isReached(path)) return [];
    if (role === 'fixture') return [{ path, reason: 'it belongs to a test' }];
    if (role !== 'unlisted') return [];
    if (!missingEntry) return [{ path, reason: 'nothing deploys its kustomization' }];
    const kustomization = relativePath(folderOf(path), missingEntry.kustomization.file.path);
    return [
      { path, reason: `${kustomization} does not list ${missingEntry.path === path ? 'it' : 'its folder'}` },
    ];
  });
}

function titleOf({ title, source, at }: Unit, root: string): string {
  return source === 'kustomize' ? relativePath(root, at.file.path) : title;
}

function isObject(root: Node): boolean {
  return root.read(readWorkloads).length > 0;
}
