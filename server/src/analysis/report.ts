import { engineOf, readExceptions } from '../plugin/engines';
import type { Cluster } from '../model/cluster';
import { groupBy, uniqueBy } from '../model/collections';
import type { Assumption } from '../model/decision';
import type { Exception } from '../model/exception';
import type { Node } from '../model/node';
import type { Snapshot } from '../workspace/snapshot';
import { assumptionsOf } from './assumptions';
import { coverageOfWorkload, type Coverage } from './coverage';
import { evaluatedWorkloads, simulate, type Simulation } from './simulate';

export interface WorkloadReport {
  readonly cluster: Cluster;
  readonly simulation: Simulation;
  readonly coverages: readonly Coverage[];
}

interface ExceptionReport {
  readonly exception: Exception;
  readonly reach: string;
  /** How many known workloads it aims at. */
  readonly workloads: number;
}

/** Every verdict in a workspace. A workload in several clusters is listed once for each. */
export interface SimulationReport {
  readonly assumptions: readonly Assumption[];
  readonly workloads: readonly WorkloadReport[];
  readonly exceptions: readonly ExceptionReport[];
}

export function simulateWorkspace(
  snapshot: Snapshot,
  onProgress: (done: number) => void = () => undefined,
): SimulationReport {
  const isEvaluatedIn = (cluster: Cluster, node: Node): boolean =>
    snapshot.isAskedAbout(node) && snapshot.clustersOf(node.file.path).includes(cluster);
  let done = 0;
  const workloads = snapshot.askedClusters.flatMap((cluster) =>
    evaluatedWorkloads(cluster)
      .filter(({ node }) => isEvaluatedIn(cluster, node))
      .map((workload) => {
        onProgress(++done);
        return {
          cluster,
          simulation: simulate(cluster, workload),
          coverages: coverageOfWorkload(cluster, workload),
        };
      }),
  );
  const aimed = groupBy(
    workloads.flatMap(({ coverages }) => coverages),
    ({ exception }) => exception,
  );
  const exceptions = snapshot.clusters.flatMap((cluster) =>
    cluster
      .collect(readExceptions)
      .filter(({ node }) => isEvaluatedIn(cluster, node))
      .map((exception) => ({ exception, cluster })),
  );
  return {
    assumptions: uniqueBy(snapshot.askedClusters.flatMap(assumptionsOf), ({ text }) => text),
    workloads,
    exceptions: uniqueBy(exceptions, ({ exception }) => exception).map(({ exception, cluster }) => ({
      exception,
      reach: engineOf(exception).reach(exception, cluster),
      workloads: aimed.get(exception)?.length ?? 0,
    })),
  };
}
