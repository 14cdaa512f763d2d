import type { Cluster } from '../../../model/cluster';
import { groupBy } from '../../../model/collections';
import { display, type Text } from '../../../model/unknown';
import { readLegacyPolicies, type LegacyPolicy } from './policies';

/** The workspace's policies, and the well-known ones that are assumed. */
export function legacyPolicies(cluster: Cluster): readonly LegacyPolicy[] {
  return cluster.collect(readLegacyPolicies);
}

/** The policy that a `policyName` names. Of several with one name, the last is applied last. */
export function findLegacyPolicy(cluster: Cluster, key: Text | undefined): LegacyPolicy | undefined {
  return key === undefined ? undefined : cluster.derive(policiesByKey).get(display(key))?.at(-1);
}

function policiesByKey(cluster: Cluster): Map<string, LegacyPolicy[]> {
  return groupBy(legacyPolicies(cluster), ({ key }) => display(key));
}
