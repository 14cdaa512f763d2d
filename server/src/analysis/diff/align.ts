import { findNamespace, readNamespaces } from '../../kubernetes/requests/namespaces';
import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import { assumedDoc } from '../../model/document';
import { Node } from '../../model/node';
import { activeEngines } from '../../plugin/engines';
import { GUESSED, REQUIREMENT_SOURCES } from '../requirements/source';

/**
 * The cluster, with what it must assume to be compared with `other`. Without this, removing the last
 * exception would seem to remove its engine, or the well-known policy that it names.
 */
export function aligned(cluster: Cluster, other: Cluster): Cluster {
  const { roots, settings } = cluster;
  const engines =
    settings.engines ??
    unique([cluster, other].flatMap((each) => each.derive(activeEngines).map(({ id }) => id)));
  const namespaces = other
    .collect(readNamespaces)
    .filter((namespace) => !findNamespace(cluster, namespace.name))
    .map((namespace) =>
      Node.root(
        assumedDoc({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace.name } }, GUESSED),
      ),
    );
  const all = [
    ...roots,
    ...namespaces,
    ...REQUIREMENT_SOURCES.all.flatMap((source) => source.assumedPolicies?.({ cluster, other }) ?? []),
  ];
  return cluster.with({
    roots: all,
    settings: { ...settings, engines, kyverno: { ...settings.kyverno, catalog: 'off' } },
  });
}
