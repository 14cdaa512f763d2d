import { activeEngines } from '../../engines';
import { fingerprint } from '../../engines/duties/texts';
import { catalogAssumptions } from '../../engines/kyverno/catalog';
import { readWorkloads } from '../../engines/requests/workloads';
import type { Cluster } from '../../model/cluster';
import { groupBy, unique } from '../../model/collections';
import { listOf } from '../../model/wording';
import type { Workload } from '../../model/workload';
import { describeAssumption } from '../assumptions';
import { isJudged, verdictOn } from '../simulate';
import { aligned } from './align';
import { blindSpots, unknownChange } from './blind-spots';
import { directionOf, type Change, type Diff, type WorkloadChange } from './change';
import { compareClusters } from './compare';
import { clusterPairs, sortsIn, type Version } from './sides';

const ORDER = ['widened', 'mixed', 'unknown', 'narrowed', 'same'];
const TEMPLATES =
  'A template that both sides have is taken to be filled in alike, and examples spell it template-… (--render).';

interface DiffOptions {
  /** Compare only the cluster of this name. */
  readonly cluster?: string;
  /** Leave out the known workloads, which are costly to judge. */
  readonly changesOnly?: boolean;
}

/** What the later version admits or denies that the earlier did not. */
export function diff(before: Version, after: Version, options: DiffOptions = {}): Diff {
  const excerpt = [before, after].find(({ isExcerpt }) => isExcerpt);
  const sorts = excerpt ? sortsIn(excerpt.snapshot) : [];
  if (excerpt && sorts.length === 0) {
    return {
      changes: [
        unknownChange('input', 'One side holds no object, so nothing tells what has become of the other.'),
      ],
      workloads: [],
      assumptions: [],
    };
  }
  const pairs = clusterPairs(before, after).filter(
    (pair) => options.cluster === undefined || pair.some(({ name }) => name === options.cluster),
  );
  const touched = pairs.filter(([old, now]) => !isUntouched(old, now));
  const workloads = new Map<Workload, WorkloadChange>();
  const results = touched.map(([old, now]) => {
    const sides = [aligned(old, now), aligned(now, old)] as const;
    const { changes, assumptions } = compareClusters(...sides, touched.length);
    if (!options.changesOnly && directionOf(...changes) !== 'same') addChangedWorkloads(...sides, workloads);
    const general = changes.length > 0 ? generalAssumptions(changes, sides[1], [now, old]) : [];
    return { name: now.name, changes, assumptions: [...assumptions, ...general] };
  });
  const named = results.flatMap(({ name, changes }) => changes.map((change) => ({ name, change })));
  const merged = [...groupBy(named, ({ change }) => change.summary).values()].map((alike): Change => ({
    ...alike[0].change,
    clusters: pairs.length > 1 ? unique(alike.map(({ name }) => name)) : [],
  }));
  const rank = (change: Change): number => ORDER.indexOf(directionOf(change));
  return {
    changes: [...merged, ...(excerpt ? [] : blindSpots(before, after))].sort((a, b) => rank(a) - rank(b)),
    workloads: [...workloads.values()],
    assumptions: unique([
      ...(excerpt
        ? [`One side holds only ${listOf(sorts, 'and', 6)}. All else is taken to be unchanged.`]
        : []),
      ...results.flatMap(({ assumptions }) => assumptions),
    ]),
  };
}

function generalAssumptions(
  changes: readonly Change[],
  after: Cluster,
  unaligned: readonly Cluster[],
): string[] {
  const isTemplated = changes.some(({ node }) => node?.doc.origin === 'template');
  const general = [
    ...after.derive(activeEngines).flatMap((engine) => engine.assumptions(after)),
    ...unaligned.flatMap(catalogAssumptions),
  ];
  return [...(isTemplated ? [TEMPLATES] : []), ...general.map(describeAssumption)];
}

/** Most changes leave most clusters alone. */
function isUntouched(old: Cluster, now: Cluster): boolean {
  return (
    JSON.stringify(old.settings) === JSON.stringify(now.settings) &&
    old.roots.length === now.roots.length &&
    old.roots.every(
      ({ file, value }, index) =>
        file.text === now.roots[index]?.file.text &&
        fingerprint(value) === fingerprint(now.roots[index].value),
    )
  );
}

/** The later side's workloads, under the rules of each side. One that several clusters share is listed once. */
function addChangedWorkloads(old: Cluster, now: Cluster, found: Map<Workload, WorkloadChange>): void {
  for (const workload of now.collect(readWorkloads)) {
    if (found.has(workload) || workload.node.doc.origin === 'assumed') continue;
    if (!isJudged(now, workload) && !isJudged(old, workload)) continue;
    const [before, after] = [verdictOn(old, workload), verdictOn(now, workload)];
    if (before !== after) found.set(workload, { workload, before, after });
  }
}
