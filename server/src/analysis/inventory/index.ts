import { inOrderOfRisk } from '../../kubernetes/pod-security/capabilities';
import type { Cluster } from '../../model/cluster';
import { groupBy, unique } from '../../model/collections';
import { Node } from '../../model/node';
import type { Unread } from '../../model/unit';
import { activeEngines } from '../../plugin/engines';
import type { Snapshot } from '../../workspace/snapshot';
import { stateOf, type ExpiryState } from '../lifetimes/expiry';
import { describeGap, unreadNear } from '../unread-near';
import { ENTRY_TYPES, type InventoryEntry } from './entry';
import { exceptionEntries } from './exceptions';
import { explanationOf } from './explanation';
import { INVENTORY_SOURCES } from './source';
import { driftOf, type Drift } from '../live/drift';

export interface ListedEntry extends InventoryEntry {
  /** Empty when every cluster has it. */
  readonly clusters: readonly string[];
  /** The comment above an entry that records no reason. It is no record, so it satisfies no requirement. */
  readonly comment: string | undefined;
  /** Where its workloads may be, if they were not read. */
  readonly gap: () => string | undefined;
  readonly state: ExpiryState | undefined;
  /** How it stands to a snapshot of the cluster. */
  readonly drift: Drift | undefined;
}

/** Every way around policy: by type, and then as the files have them. What several clusters share is listed once. */
export function inventoryOf(snapshot: Snapshot): ListedEntry[] {
  const { clusters } = snapshot;
  const isAsked = ({ at, isDefault }: InventoryEntry): boolean =>
    !at ||
    isDefault === true ||
    (at instanceof Node
      ? snapshot.isAskedAbout(at)
      : snapshot.isReached(('node' in at ? at.node : at).file.path));
  const found = snapshot.askedClusters.flatMap((cluster) =>
    cluster
      .derive(entriesOf)
      .filter(isAsked)
      .map((entry) => ({ entry, cluster })),
  );
  const listed = [...groupBy(found, ({ entry }) => entry.exception ?? identityOf(entry)).values()].map(
    (copies): ListedEntry => {
      const [{ entry, cluster }] = copies;
      const homes = unique(copies.map((copy) => copy.cluster));
      return {
        ...entry,
        capabilities: inOrderOfRisk(copies.flatMap((copy) => copy.entry.capabilities)),
        appliesIn: unique(entry.appliesIn),
        comment: entry.at instanceof Node && !entry.record?.reason ? explanationOf(entry.at) : undefined,
        workloads: () => unique(copies.flatMap((copy) => copy.entry.workloads())),
        gap: () => describeGap(homes.flatMap((home) => unreadFor(entry, home))),
        clusters: homes.length < clusters.length ? homes.map(({ name }) => name) : [],
        drift: homes
          .map((home) => (entry.at instanceof Node ? driftOf(entry.at, home) : undefined))
          .find(Boolean),
        state: entry.record?.expires && stateOf(entry.record.expires, cluster.settings),
      };
    },
  );
  const types = Object.keys(ENTRY_TYPES);
  return listed.sort((a, b) => types.indexOf(a.type) - types.indexOf(b.type));
}

function unreadFor({ at, exception, type, name, isDefault }: InventoryEntry, cluster: Cluster): Unread[] {
  if (!(at instanceof Node) || isDefault) return [];
  return unreadNear(
    cluster,
    at,
    exception?.footprints ?? [type === 'namespace-label' ? { namespace: name } : {}],
  );
}

function entriesOf(cluster: Cluster): InventoryEntry[] {
  const engines = cluster.derive(activeEngines).map(({ id }) => id);
  const others = engines.flatMap((engine) => INVENTORY_SOURCES.of({ engine }).bypasses(cluster));
  return [...exceptionEntries(cluster).filter(({ engine }) => engines.includes(engine)), ...others];
}

function identityOf({ type, name, scope, waives, at }: InventoryEntry): string {
  const place =
    at instanceof Node
      ? [at.file.path, at.span().start]
      : at && 'span' in at
        ? [at.file.path, at.span.start]
        : [];
  return JSON.stringify([type, name, scope, waives, place]);
}
