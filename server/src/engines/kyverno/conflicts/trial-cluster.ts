// The requests and small clusters that trials run in. Many writes of one policy lead to the same ones, so each is made once.
import { firstRequest } from '../../../kubernetes/requests/chain';
import { findNamespace } from '../../../kubernetes/requests/namespaces';
import { readWorkloads } from '../../../kubernetes/requests/workloads';
import { userNamed } from '../../../kubernetes/users';
import { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import { assumedDoc } from '../../../model/document';
import type { Exception } from '../../../model/exception';
import { ExceptionIndex } from '../../../model/footprints';
import { numberOf, perKey, perObject } from '../../../model/memo';
import { Node } from '../../../model/node';
import { get, type Value } from '../../../model/value';
import type { Request } from '../../../model/workload';
import { mapStrings } from '../evaluate/patterns/strings';
import { readCelExceptions } from '../read/cel/exceptions';
import { kyvernoVersion } from '../read/installation';
import { readLegacyExceptions } from '../read/legacy/exceptions';

/** Only creations are simulated, so another operation trades places with CREATE. */
export const asIfCreating = perObject((root: Node) =>
  perKey((operation): Node => {
    if (operation === 'CREATE') return root;
    const swap = (text: string): string =>
      text.replace(new RegExp(`\\b(CREATE|${operation})\\b`, 'g'), (word) =>
        word === 'CREATE' ? operation : 'CREATE',
      );
    return Node.root(assumedDoc(mapStrings(root.value ?? null, swap), 'example'));
  }),
);

export function madeUpRequest(object: Value, world: Value, cluster: Cluster): Request | undefined {
  const [user, group] = [get(world, 'user'), get(world, 'group')];
  return cluster.remembered(madeUpRequest, JSON.stringify([object, user, group]), () => {
    const [workload] = Node.root(assumedDoc(object, 'example')).read(readWorkloads);
    const named = userNamed(typeof user === 'string' ? user : 'example');
    const userInfo =
      typeof group === 'string' ? { ...named, groups: [group] } : user === undefined ? undefined : named;
    return workload && { ...firstRequest(workload, cluster.settings), userInfo };
  });
}

/** It holds only the parties, the exceptions for the request, and its Namespace. */
export function trialCluster(
  cluster: Cluster,
  parties: readonly Node[],
  { namespace, name }: Request,
  labels?: Value,
): Cluster {
  const exceptions = cluster.derive(indexExceptions).candidates(namespace, name);
  const held = unique([...parties, ...exceptions.map(({ node }) => node)]);
  return cluster.remembered(trialCluster, JSON.stringify([held.map(numberOf), namespace, labels]), () => {
    const metadata = { name: namespace ?? 'default', labels: labels ?? {} };
    const own =
      (namespace === undefined ? undefined : findNamespace(cluster, namespace)?.node) ??
      Node.root(assumedDoc({ apiVersion: 'v1', kind: 'Namespace', metadata }, 'example'));
    const kyverno = {
      ...cluster.settings.kyverno,
      version: kyvernoVersion(cluster),
      catalog: 'off' as const,
    };
    return new Cluster(cluster.name, [...held, own], { ...cluster.settings, kyverno });
  });
}

function indexExceptions(cluster: Cluster): ExceptionIndex<Exception> {
  return new ExceptionIndex<Exception>([
    ...cluster.collect(readLegacyExceptions),
    ...cluster.collect(readCelExceptions),
  ]);
}
