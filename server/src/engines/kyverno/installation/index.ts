import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import type { Text } from '../../../model/unknown';
import type { Value } from '../../../model/value';
import { DEFAULT_KYVERNO_VERSION, hasBehaviour, type Behaviour } from '../versions';

/** A setting, with the place that states it. Without a `source` it is configured or assumed. */
export interface Stated<T> {
  readonly value: T;
  readonly source?: Node;
}

export type ResourceFilter = readonly [kind: Text, namespace: Text, name: Text];

/** How Kyverno is set up in a cluster. */
export interface Installation {
  readonly exceptionsEnabled: Stated<boolean>;
  /** One namespace, or `*`. Undefined when nothing says: exceptions are then taken to count anywhere. */
  readonly exceptionNamespace: Stated<Text> | undefined;
  readonly resourceFilters: readonly Stated<ResourceFilter>[];
  readonly webhookNamespaceSelector: Stated<Value>;
  readonly excludedGroups: readonly Stated<string>[];
}

const OWN_NAMESPACE = 'kyverno';
const FILTERED_NAMESPACES = ['kube-system', 'kube-public', 'kube-node-lease', OWN_NAMESPACE];
const FILTERED_KINDS = `Event Node APIService TokenReview SubjectAccessReview SelfSubjectAccessReview Binding
  ReplicaSet EphemeralReport ClusterEphemeralReport`.split(/\s+/);

export function installationOf(cluster: Cluster): Installation {
  return cluster.derive(readInstallation);
}

function readInstallation({ settings }: Cluster): Installation {
  const { exceptionNamespace } = settings.kyverno;
  return {
    exceptionsEnabled: { value: true },
    exceptionNamespace: exceptionNamespace === undefined ? undefined : { value: exceptionNamespace },
    resourceFilters: [
      ...FILTERED_NAMESPACES.map((namespace): ResourceFilter => ['*/*', namespace, '*']),
      ...FILTERED_KINDS.map((kind): ResourceFilter => [kind, '*', '*']),
    ].map((value) => ({ value })),
    webhookNamespaceSelector: {
      value: {
        matchExpressions: [
          { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system', OWN_NAMESPACE] },
        ],
      },
    },
    excludedGroups: [{ value: 'system:nodes' }],
  };
}

export function kyvernoVersion(cluster: Cluster): string {
  return cluster.settings.kyverno.version ?? DEFAULT_KYVERNO_VERSION;
}

/** If not, a finding that holds only in some releases names them and is no error. */
export function isVersionConfigured(cluster: Cluster): boolean {
  return cluster.settings.kyverno.version !== undefined;
}

export function kyvernoHas(cluster: Cluster, behaviour: Behaviour): boolean {
  return hasBehaviour(kyvernoVersion(cluster), behaviour);
}
