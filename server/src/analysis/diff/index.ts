import type { Cluster } from '../../model/cluster';
import { groupBy, unique } from '../../model/collections';
import { Node } from '../../model/node';
import { relativePath } from '../../model/paths';
import { describeResource } from '../../model/resource';
import { firstUnknown } from '../../model/value';
import { listOf } from '../../model/wording';
import type { Workload } from '../../model/workload';
import { activeEngines } from '../../plugin/engines';
import { fingerprint } from '../../scope/formula/texts';
import { describeAssumption } from '../assumptions';
import { REQUIREMENT_SOURCES } from '../requirements/source';
import { aligned } from './align';
import { withAuditChanges } from './audit';
import { blindSpotChanges, blindSpotsOf } from './blind-spots';
import { directionOf, unknownChange, type Change, type Diff, type WorkloadChange } from './change';
import { hasSameUnread } from './changed-exceptions';
import { compareClusters } from './compare';
import { changedConsulted, type ConsultedChange } from './consulted';
import { clusterPairs, sortsIn, withHiddenFiles, type Version } from './sides';
import type { Snapshot } from '../../workspace/snapshot';
import { withRunning } from './running';
import { withUnknownFieldsDropped } from './unknown-fields';
import { addChangedWorkloads } from './workloads';

const ORDER = ['widened', 'mixed', 'unknown', 'narrowed', 'same'];
const TEMPLATES =
  'A template that both sides have is taken to be filled in alike, and examples spell it template-… (--render).';
const NO_RECORD =
  'The saved inventory has no record of what was not read, so remote charts, named templates and what policies read are taken to be unchanged (inventory --save).';

interface DiffOptions {
  /** Compare only the cluster of this name. */
  readonly cluster?: string;
  /** Leave out the changes that only affect reports. */
  readonly ignoresAudit?: boolean;
  /** Leave out the known workloads, which are costly to check. */
  readonly changesOnly?: boolean;
}

/** What the later version admits or denies that the earlier did not. */
export function diff(earlier: Version, later: Version, options: DiffOptions = {}): Diff {
  const [old, now] = [earlier, later].map((side) => ({ ...side, snapshot: side.snapshot.filesOnly() })) as [
    Version,
    Version,
  ];
  if (later.snapshot.lives.length === 0 || earlier.isExcerpt || later.isExcerpt)
    return compare(old, now, options);
  const running = compare(old, now, options, later.snapshot);
  // What runs already, or is said to, must not hide that the files now allow it.
  const hidden = running.changes.some(({ opens }) => opens === 'yes')
    ? []
    : compare(old, now, { ...options, changesOnly: true }).changes.filter(({ opens }) => opens === 'yes');
  return { ...running, changes: [...hidden, ...running.changes], unread: later.snapshot.unread };
}

/** `running` has the snapshots to lay under both sides. */
function compare(earlier: Version, later: Version, options: DiffOptions, running?: Snapshot): Diff {
  const [before, after] = [withHiddenFiles(earlier, later), withHiddenFiles(later, earlier)];
  const excerpt = [before, after].find(({ isExcerpt }) => isExcerpt);
  const sorts = excerpt ? sortsIn(excerpt.snapshot) : [];
  if (excerpt && sorts.length === 0) {
    return {
      changes: [
        unknownChange('input', 'One side holds no object, so nothing tells what has become of the other.'),
      ],
      workloads: [],
      assumptions: [],
      unread: [],
    };
  }
  const pairs = clusterPairs(before, after).filter(
    (pair) => options.cluster === undefined || pair.some(({ name }) => name === options.cluster),
  );
  const touched = pairs
    .filter(([old, now]) => !isUntouched(old, now))
    .map((pair) => (running && withRunning(pair, running)) ?? pair);
  const workloads = new Map<Workload, WorkloadChange>();
  const results = touched.map(([old, now]) => {
    const sides = [aligned(old, now), aligned(now, old)] as const;
    const { changes: strict, assumptions } = compareClusters(...sides, touched.length);
    const proven = withUnknownFieldsDropped(
      strict,
      sides,
      (a, b) => compareClusters(a, b, touched.length).changes,
    );
    // A saved inventory has only their digests, which are compared with what was not read.
    const consulted = before.isSaved || after.isSaved ? [] : changedConsulted(old, now);
    const isSame = directionOf(...proven) === 'same';
    const listed = workloads.size;
    if (!options.changesOnly && (!isSame || consulted.length > 0)) addChangedWorkloads(...sides, workloads);
    const reported = options.ignoresAudit ? proven : withAuditChanges(proven, ...sides, touched.length);
    const changes = provenBy(running ? [] : [...workloads.values()].slice(listed), [
      ...reported,
      ...consultedChanges(consulted, isSame && workloads.size > listed),
    ]);
    const general = changes.length > 0 ? generalAssumptions(changes, sides[1], [now, old]) : [];
    return { name: now.name, changes, assumptions: [...assumptions, ...general] };
  });
  const named = results.flatMap(({ name, changes }) => changes.map((change) => ({ name, change })));
  const broken = new Set([before, after].flatMap(brokenPathsOf));
  const isOfBrokenFile = ({ node }: Change): boolean =>
    node !== undefined &&
    [before, after].some(({ folder }) => broken.has(relativePath(folder, node.file.path)));
  const merged = [...groupBy(named, ({ change }) => change.summary).values()].map((alike): Change => ({
    ...(isOfBrokenFile(alike[0].change) ? asUnknown(alike[0].change) : alike[0].change),
    clusters: pairs.length > 1 ? unique(alike.map(({ name }) => name)) : [],
  }));
  const blind = (excerpt ? [] : blindSpotChanges(before, after)).filter(
    ({ clusters }) =>
      options.cluster === undefined || clusters.length === 0 || clusters.includes(options.cluster),
  );
  const lacksRecord = (saved: Version, other: Version): boolean =>
    saved.isSaved === true &&
    !saved.blindSpots &&
    blindSpotsOf(other.snapshot, other.folder).some(({ holdsObjects }) => holdsObjects);
  const rank = (change: Change): number => ORDER.indexOf(directionOf(change));
  return {
    unread: after.snapshot.unread,
    changes: [...merged, ...blind].sort((a, b) => rank(a) - rank(b)),
    workloads: [...workloads.values()],
    assumptions: unique([
      ...(excerpt
        ? [`One side holds only ${listOf(sorts, 'and', 6)}. All else is taken to be unchanged.`]
        : []),
      ...results.flatMap(({ assumptions }) => assumptions),
      ...(lacksRecord(before, after) || lacksRecord(after, before) ? [NO_RECORD] : []),
    ]),
  };
}

function brokenPathsOf({ snapshot, folder }: Version): string[] {
  return snapshot.unread.flatMap(({ cause, at }) =>
    cause === 'local' && !(at instanceof Node) ? [relativePath(folder, at.file.path)] : [],
  );
}

/** What was made of a file's readable part proves nothing. */
function asUnknown(change: Change): Change {
  if (directionOf(change) === 'same') return change;
  const summary = `${change.subject} may have changed: its file cannot be read in full on one side.`;
  return unknownChange(change.subject, summary, change.node);
}

/** What fills in a Pod counts only where nothing else explains a known workload's new verdict. */
function consultedChanges(objects: readonly ConsultedChange[], changesVerdict: boolean): Change[] {
  return objects.flatMap(({ object, effect, event }) => {
    const name = describeResource(object.namespaceAssumed ? { ...object, namespace: undefined } : object);
    if (effect !== undefined) return unknownChange(name, `${name} ${event}, and it ${effect}.`, object.node);
    const summary = `${name} changed, and with it what the API server adds to Pods before policies see them.`;
    return changesVerdict ? unknownChange(name, summary, object.node) : [];
  });
}

/** A known workload that gets in proves a widening, where only one change can be behind it. */
function provenBy(workloads: readonly WorkloadChange[], changes: Change[]): Change[] {
  const freed = workloads.find(({ before, after }) => before === 'denied' && after === 'admitted');
  const [only, ...others] = changes.filter((change) => directionOf(change) !== 'same');
  if (!freed || !only || others.length > 0 || directionOf(only) !== 'unknown') return changes;
  const summary = `The change to ${only.subject} lets in ${describeResource(freed.workload)}, which was denied. What else it changes is unknown.`;
  return changes.map((change) => (change === only ? { ...only, opens: 'yes', summary } : change));
}

function generalAssumptions(
  changes: readonly Change[],
  after: Cluster,
  unaligned: readonly Cluster[],
): string[] {
  const isTemplated = changes.some(
    ({ node }) => node?.doc.origin === 'template' && firstUnknown(node.doc.value) !== undefined,
  );
  const general = [
    ...after.derive(activeEngines).flatMap((engine) => engine.assumptions(after)),
    ...unaligned.flatMap((cluster) =>
      REQUIREMENT_SOURCES.all.flatMap((source) => source.assumptions?.(cluster) ?? []),
    ),
  ];
  return [...(isTemplated ? [TEMPLATES] : []), ...general.map(describeAssumption)];
}

/** Most changes leave most clusters alone. */
function isUntouched(old: Cluster, now: Cluster): boolean {
  return (
    JSON.stringify(old.settings) === JSON.stringify(now.settings) &&
    hasSameUnread(old, now) &&
    old.roots.length === now.roots.length &&
    old.roots.every(
      ({ file, value }, index) =>
        file.text === now.roots[index]?.file.text &&
        fingerprint(value) === fingerprint(now.roots[index].value),
    )
  );
}
