import { pairsNear } from '../analysis/coverage';
import { isEvaluated, simulate } from '../analysis/simulate';
import { readWorkloads, workloadsNear } from '../kubernetes/requests/workloads';
import type { Node } from '../model/node';
import { readExceptions } from '../plugin/engines';
import type { Snapshot } from '../workspace/snapshot';

/** Past this, evaluating every workload that a file's exceptions reach would slow typing down. */
const MANY_WORKLOADS = 50;

export function reachesMany(snapshot: Snapshot, path: string, roots: readonly Node[]): boolean {
  const exceptions = roots.flatMap((root) => root.read(readExceptions));
  return snapshot
    .clustersOf(path)
    .some((cluster) =>
      exceptions.some((exception) => workloadsNear(cluster, exception).length > MANY_WORKLOADS),
    );
}

/** The costly part of checking a file, in small steps. The cluster remembers each, so the check itself is short. */
export function* groundworkFor(snapshot: Snapshot, path: string): Generator<unknown> {
  const roots = snapshot.files.get(path)?.roots ?? [];
  for (const cluster of roots.length > 0 ? snapshot.clustersOf(path) : []) {
    for (const root of cluster.among(roots)) {
      for (const workload of root.read(readWorkloads))
        if (isEvaluated(cluster, workload)) yield simulate(cluster, workload);
      for (const exception of root.read(readExceptions)) yield* pairsNear(cluster, exception);
    }
  }
}
