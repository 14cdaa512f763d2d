import { simulate } from '../../../server/src/analysis/simulate';
import { readWorkloads } from '../../../server/src/engines/requests/workloads';
import { Cluster } from '../../../server/src/model/cluster';
import { defaultSettings } from '../../../server/src/model/settings';

/** Carveout's answer to what `kyverno apply` is asked. */
export function judgeAsWritten(objects: any[], resource: any, user?: string) {
  const settings = { ...defaultSettings('2027-01-15'), asWritten: true, engines: ['kyverno' as const], user };
  const cluster = Cluster.of([...objects, resource], settings);
  return simulate(cluster, cluster.collect(readWorkloads).at(-1)!).admissions[0];
}
