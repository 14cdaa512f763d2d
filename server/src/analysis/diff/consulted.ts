import { readConsulted } from '../../kubernetes/requests/plugins/objects';
import { readWorkloads } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import { groupBy, uniqueBy } from '../../model/collections';
import { describeResource } from '../../model/resource';
import { get, type Value } from '../../model/value';
import type { Workload } from '../../model/workload';
import { fingerprint } from '../../scope/formula/texts';
import { REQUIREMENT_SOURCES } from '../requirements/source';

/** An object that decides verdicts in a way that the comparison of policies does not see. */
export interface Consulted {
  readonly object: Workload;
  /** `is read by a policy`. Undefined for what only fills in Pods. */
  readonly effect: string | undefined;
}

export function consultedIn(cluster: Cluster, reader = cluster): Consulted[] {
  const indirect = cluster.collect(readWorkloads).flatMap((object) => {
    const [effect] = REQUIREMENT_SOURCES.all.flatMap(
      (source) => source.indirectEffectOf?.(object, reader, cluster) ?? [],
    );
    return effect === undefined || isBareNamespace(object) ? [] : { object, effect };
  });
  return [...indirect, ...cluster.collect(readConsulted).map((object) => ({ object, effect: undefined }))];
}

function isBareNamespace({ kind, node }: Workload): boolean {
  return kind === 'Namespace' && ['labels', 'annotations'].every((key) => !node.at('metadata', key).isSet);
}

/** What a policy can see of it. Of webhooks it is what they are sent, since a chart may make a new certificate each time. */
export function contentOf(value: Value | undefined): string {
  if (get(value, 'apiVersion') === 'admissionregistration.k8s.io/v1' && get(value, 'webhooks') !== undefined)
    return fingerprint(get(value, 'webhooks'), ['clientConfig']);
  const metadata = ['labels', 'annotations'].map((key) => get(value, 'metadata', key) ?? null);
  return fingerprint(value, ['metadata']) + fingerprint(metadata);
}

export interface ConsultedChange extends Consulted {
  readonly event: 'is new' | 'changed' | 'is gone';
}

export function changedConsulted(old: Cluster, now: Cluster): ConsultedChange[] {
  const byContent = (cluster: Cluster): ReadonlyMap<string, readonly Consulted[]> =>
    groupBy(
      consultedIn(cluster, now),
      ({ object, effect }) =>
        describeResource(object) +
        (effect === undefined ? fingerprint(object.node.value, ['metadata']) : contentOf(object.node.value)),
    );
  const [had, has] = [byContent(old), byContent(now)];
  const missingFrom = (own: typeof had, other: typeof had): Consulted[] =>
    [...own].flatMap(([key, objects]) => (other.has(key) ? [] : objects));
  const nameOf = ({ object }: Consulted): string => describeResource(object);
  const [added, removed] = [groupBy(missingFrom(has, had), nameOf), groupBy(missingFrom(had, has), nameOf)];
  const holds = (cluster: Cluster, each: Consulted): boolean => cluster.derive(namesIn).has(nameOf(each));
  return uniqueBy([...added.values(), ...removed.values()].flat(), nameOf).map((each) => ({
    ...each,
    // A Namespace is there even if no file has it.
    event:
      each.object.kind === 'Namespace' || (holds(old, each) && holds(now, each))
        ? 'changed'
        : added.has(nameOf(each))
          ? 'is new'
          : 'is gone',
  }));
}

function namesIn(cluster: Cluster): Set<string> {
  return new Set(cluster.collect(readWorkloads).map(describeResource));
}
