import { sameText } from '../../../expr/shape';
import type { Cluster } from '../../../model/cluster';
import type { ResourceType } from '../../rbac/access';
import { readBindings, type Binding } from '../../rbac/objects';
import { installationOf, kyvernoHas } from '../installation';
import { CEL_GROUP, LEGACY_GROUP } from '../kinds';
import { rbacWithKyverno } from './accounts';

/** A binding that lets its subjects change what Kyverno enforces. */
interface Writer {
  readonly binding: Binding;
  readonly types: readonly ResourceType[];
}

const CEL_POLICIES = ['validating', 'mutating', 'generating', 'deleting', 'imagevalidating'].map(
  (verb) => `${verb}policies`,
);
const WRITING_VERBS = ['create', 'update', 'patch', 'delete'];

function policyTypes(namespacedOnly: boolean): ResourceType[] {
  const wide = (resources: readonly string[]): readonly string[] => (namespacedOnly ? [] : resources);
  const legacy = [
    'policyexceptions',
    ...wide(['clusterpolicies', 'clustercleanuppolicies']),
    'policies',
    'cleanuppolicies',
  ];
  const cel = [
    'policyexceptions',
    ...wide(CEL_POLICIES),
    ...CEL_POLICIES.map((resource) => `namespaced${resource}`),
  ];
  return [
    ...legacy.map((resource) => ({ group: LEGACY_GROUP, resource })),
    ...cel.map((resource) => ({ group: CEL_GROUP, resource })),
  ];
}

/** The policies and exceptions that the binding certainly lets its subjects write. */
export function writableThrough(cluster: Cluster, binding: Binding): ResourceType[] {
  const rbac = rbacWithKyverno(cluster);
  const { namespace } = binding;
  return policyTypes(namespace !== undefined).filter((type) =>
    WRITING_VERBS.some((verb) => rbac.bindingAllows(binding, { ...type, verb, namespace }) === true),
  );
}

export function policyWriters(cluster: Cluster): Writer[] {
  return cluster
    .collect(readBindings)
    .map((binding) => ({ binding, types: cluster.deriveFor(writableThrough, binding) }))
    .filter(({ types }) => types.length > 0);
}

/** An exception in a namespace that Kyverno does not watch does nothing. */
export function takesEffect(
  { group, resource }: ResourceType,
  { namespace }: Binding,
  cluster: Cluster,
): boolean {
  const watched = installationOf(cluster).exceptionNamespace?.value ?? '*';
  if (resource !== 'policyexceptions' || namespace === undefined || watched === '*') return true;
  const isLimited =
    group === LEGACY_GROUP || (watched !== '' && kyvernoHas(cluster, 'celHonoursExceptionNamespace'));
  return !isLimited || sameText(watched, namespace) === true;
}
