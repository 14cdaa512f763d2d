import { GUESSED } from '../../../analysis/requirements/source';
import { Cluster } from '../../../model/cluster';
import { assumedDoc } from '../../../model/document';
import { Node } from '../../../model/node';
import type { Side } from '../../../scope/side';
import { catalogPolicies, showsChart } from '../read/catalog';
import { readPolicyNames, readReferences } from '../read/catalog/references';

export function assumedPolicies({ cluster, other }: Side): readonly Node[] {
  const naming = other.roots.filter((root) => root.read(readReferences).length > 0);
  const policies = catalogPolicies(
    new Cluster(cluster.name, [...cluster.roots, ...naming], cluster.settings, [], cluster.unread),
  );
  if (showsChart(cluster)) return policies;
  // What the other side installs, this side has not guessed but lacks.
  const installed = new Set([
    ...other.collect(readPolicyNames),
    ...(showsChart(other) ? catalogPolicies(other).flatMap(readPolicyNames) : []),
  ]);
  if (other.settings.kyverno.catalog === 'off') return [];
  return policies
    .filter((policy) => !readPolicyNames(policy).some((name) => installed.has(name)))
    .map(({ doc }) => Node.root(assumedDoc(doc.value, GUESSED)));
}
