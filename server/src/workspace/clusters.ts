import { Cluster } from '../model/cluster';
import { groupBy, unique, uniqueBy } from '../model/collections';
import type { Assumption } from '../model/decision';
import type { Node } from '../model/node';
import { baseName, relativePath } from '../model/paths';
import type { Settings } from '../model/settings';
import { listOf } from '../model/wording';
import type { ClusterConfig, Config } from './config';
import type { DeployedUnit } from './deployed';
import { environmentsOf, sortsAlike } from './environments';
import type { WorkspaceFile } from './file';
import type { Layout } from './layout';
import type { Part } from './parts';
import type { SettingsLayer } from './settings';

export interface Deployment {
  readonly cluster: Cluster;
  /** The files whose findings and verdicts are worked out in this cluster. */
  readonly evaluates: ReadonlySet<string>;
  readonly copied: ReadonlySet<Node>;
  readonly units: readonly DeployedUnit[];
  /** The snapshot that the configuration names, for this cluster alone or for all. */
  readonly snapshot: { readonly path: string; readonly isOwn: boolean } | undefined;
}

type SettingsFor = (...layers: readonly (SettingsLayer | undefined)[]) => Settings;

interface Group {
  readonly names: readonly string[];
  readonly parts: readonly Part[];
  readonly named?: ClusterConfig | undefined;
}

/** Each configuration's parts form its named clusters, or those that the graph shows; copies of an object may split those further. */
export function deploymentsOf(
  parts: readonly Part[],
  layout: Layout,
  root: string,
  settingsFor: SettingsFor,
): Deployment[] {
  const memberships = parts.flatMap((part) => {
    const [start = part.path] = part.route;
    const borrowers = layout.borrowersOf(start);
    return (borrowers.length > 0 ? borrowers : [layout.configOf(start)]).map((config) => ({ config, part }));
  });
  const projects = new Map<Config, { part: Part }[]>(groupBy(memberships, ({ config }) => config));
  if (projects.size === 0) projects.set(layout.configOf(`${root}/`), []);
  return [...projects].flatMap(([config, members]) => {
    const names = projects.size > 1 && config.folder !== root ? [relativePath(root, config.folder)] : [];
    const all = { names, parts: members.map(({ part }) => part) };
    const saved = savedClusters(config, all);
    const groups =
      saved.length > 0
        ? saved
        : config.clusters.length > 0
          ? namedClusters(config, all)
          : shownClusters(config, all, 0);
    return groups.flatMap((group) =>
      split(group, config, settingsFor(config.settings, group.named?.settings)),
    );
  });
}

/** After the commonest edit, which leaves every object in its clusters. Undefined after any other. */
export function afterEdit(
  deployments: readonly Deployment[],
  before: WorkspaceFile,
  after: WorkspaceFile,
): readonly Deployment[] | undefined {
  const hasCopies = deployments.some(({ copied }) => before.roots.some((root) => copied.has(root)));
  if (hasCopies || before.unread.length + after.unread.length > 0 || !sortsAlike(before.roots, after.roots))
    return undefined;
  return deployments.map((deployment) => {
    const { cluster } = deployment;
    const held = new Set(cluster.among(before.roots));
    const [first] = held;
    if (!first) return deployment;
    const roots = after.roots.filter((_, index) => held.has(before.roots[index] as Node));
    return {
      ...deployment,
      cluster: cluster.spliced({ start: cluster.roots.indexOf(first), count: held.size, roots }),
    };
  });
}

/**
 * The outermost file of its route that a cluster names decides where a part goes. With none, it belongs to all.
 * A cluster with no part of its own among these is left out.
 */
function namedClusters({ clusters }: Config, { names, parts }: Group): Group[] {
  const homes = parts.map(({ route }) =>
    route.map((path) => clusters.filter((named) => named.files(path))).find((found) => found.length > 0),
  );
  const present = clusters.filter((named) => homes.some((home) => home?.includes(named)));
  return (present.length > 0 ? present : clusters).map((named) => ({
    named,
    names: [...names, named.name],
    parts: parts.filter((_, index) => homes[index]?.includes(named) ?? true),
  }));
}

/** A saved inventory has no units, so it names the clusters of each object. */
function savedClusters({ clusters }: Config, { names, parts }: Group): Group[] {
  const prefix = names.map((name) => `${name}/`).join('');
  return unique(parts.flatMap(({ savedIn }) => savedIn ?? [])).map((name) => ({
    named: clusters.find((named) => `${name}/`.startsWith(`${prefix}${named.name}/`)),
    names: [name],
    parts: parts.filter(({ savedIn }) => savedIn?.includes(name) ?? true),
  }));
}

/** Splits by cluster folder, then by destination, then by flavour. */
function shownClusters(config: Config, group: Group, level: number): Group[] {
  if (level > 2) return [group];
  const keys = unique(group.parts.flatMap(({ where }) => where[level] ?? [])).sort();
  if (keys.length < 2) return shownClusters(config, group, level + 1);
  const isClear = unique(keys.map(baseName)).length === keys.length;
  return keys.flatMap((key) => {
    const name = level > 0 ? key : isClear ? baseName(key) : relativePath(config.folder, key);
    const parts = group.parts.filter(({ where }) => where[level]?.includes(key) ?? true);
    return shownClusters(config, { names: [...group.names, name], parts }, level + 1);
  });
}

function split({ names, parts, named }: Group, config: Config, settings: Settings): Deployment[] {
  const path = named?.snapshot ?? config.snapshot;
  const snapshot = path === undefined ? undefined : { path, isOwn: named?.snapshot !== undefined };
  return environmentsOf(parts).map(({ places, roots, isHome, copied }) => {
    const shown = places.map((place) => relativePath(config.folder, place));
    const name = [...names, ...shown.slice(0, 1)].join('/') || 'default';
    const home = parts.filter(isHome);
    const units = home.flatMap(({ declares }) => declares ?? []);
    const assumptions = [
      ...(shown.length > 0 ? [separateEnvironment(shown)] : []),
      ...uniqueBy(
        units.flatMap(({ expansion }) => expansion.assumptions),
        ({ text }) => text,
      ),
    ];
    return {
      cluster: new Cluster(
        name,
        roots,
        settings,
        assumptions,
        home.flatMap(({ unread }) => unread),
      ),
      evaluates: new Set(home.map(({ path }) => path)),
      copied,
      units,
      snapshot,
    };
  });
}

function separateEnvironment(places: readonly string[]): Assumption {
  return {
    text: `The files hold differing copies of one object, so the copies and workloads in ${listOf(places, 'and', 3)} are checked as a cluster of their own.`,
    setting: 'clusters',
  };
}
