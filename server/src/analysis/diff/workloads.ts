import { readWorkloads, workloadsNear } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import type { Workload } from '../../model/workload';
import { isEvaluated, verdictOn } from '../simulate';
import type { WorkloadChange } from './change';
import { changedExceptions } from './changed-exceptions';
import { addChangedCopies } from './running';

/** The later side's workloads, under the rules of each side. One that several clusters share is listed once. */
export function addChangedWorkloads(old: Cluster, now: Cluster, found: Map<Workload, WorkloadChange>): void {
  for (const workload of mayChange(old, now)) {
    if (found.has(workload) || workload.node.doc.origin === 'assumed') continue;
    if (!isEvaluated(now, workload) && !isEvaluated(old, workload)) continue;
    const [before, after] = [verdictOn(old, workload), verdictOn(now, workload)];
    if (before !== after) found.set(workload, { workload, before, after });
  }
  addChangedCopies([old, now], found);
}

function mayChange(old: Cluster, now: Cluster): readonly Workload[] {
  const all = now.collect(readWorkloads);
  const exceptions = changedExceptions(old, now);
  if (!exceptions) return all;
  const near = new Set(exceptions.flatMap((exception) => workloadsNear(now, exception)));
  return all.filter((workload) => near.has(workload));
}
