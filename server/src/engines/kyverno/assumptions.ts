import type { Cluster } from '../../model/cluster';
import type { Assumption } from '../../model/decision';
import { catalogAssumptions } from './catalog';
import { installationOf, isVersionConfigured, kyvernoVersion } from './installation';

export function assumptions(cluster: Cluster): Assumption[] {
  const version = { text: `Kyverno is release ${kyvernoVersion(cluster)}.`, setting: 'kyverno.version' };
  return [
    ...(isVersionConfigured(cluster) ? [] : [version]),
    ...(cluster.settings.asWritten ? [] : installationAssumptions(cluster)),
    ...catalogAssumptions(cluster),
  ];
}

function installationAssumptions(cluster: Cluster): Assumption[] {
  const { exceptionNamespace, resourceFilters } = installationOf(cluster);
  const exceptions = { text: 'Kyverno has policy exceptions switched on, for every namespace. By default they are off.', setting: 'kyverno.exceptionNamespace' };
  const filters = { text: 'Kyverno has its default filters: it ignores ReplicaSets, kube-system, kube-public, kube-node-lease and kyverno.' };
  return [...(exceptionNamespace ? [] : [exceptions]), ...(resourceFilters.some(({ source }) => source) ? [] : [filters])];
}
