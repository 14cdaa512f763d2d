// Which of the things that a policy matches Kyverno's resourceFilters drop whole.
import { hasWildcard, wildcardMatches } from '../../../expr/wildcard';
import { NAME_LABEL } from '../../../kubernetes/requests/namespaces';
import { resourceName } from '../../../kubernetes/requests/resource-names';
import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import { display } from '../../../model/unknown';
import type { TypePattern } from '../../../scope/scope';
import type { CelPolicy } from '../read/cel/policies';
import { installationOf } from '../read/installation';
import type { Filter as ResourceFilter } from '../read/installation/filters';
import { parseKindSelector } from '../read/kinds';
import type { LegacyPolicy } from '../read/legacy/policies';
import type { LegacyRule } from '../read/legacy/rule';

/** One kind in one namespace, or in all. */
export interface Matched {
  /** Where the kind or the resource is written. */
  readonly at: Node;
  /** Undefined where a template writes it, or the rule names none. */
  readonly type: Omit<TypePattern, 'written'> | undefined;
  readonly namespace: Node | undefined;
}

export function matchedByRule(policy: LegacyPolicy, { match }: LegacyRule): Matched[] {
  return match.filters.flatMap(({ resources, namespaces }) => {
    const kinds = resources.at('kinds').items();
    const places = policy.kind === 'Policy' ? [policy.node.at('metadata', 'namespace')] : namespaces;
    return (kinds.length > 0 ? kinds : [resources]).flatMap((at) =>
      (places.length > 0 ? places : [undefined]).map((namespace) => ({
        at,
        type: at.string === undefined ? undefined : parseKindSelector(at.string),
        namespace,
      })),
    );
  });
}

export function matchedByPolicy({ node, spec, isNamespaced }: CelPolicy, cluster: Cluster): Matched[] {
  const constraints = spec.at('matchConstraints');
  const place = isNamespaced
    ? node.at('metadata', 'namespace')
    : constraints.at('namespaceSelector', 'matchLabels', NAME_LABEL);
  const namespace = place.isSet ? place : undefined;
  const only = (list: Node): string => (list.items().length === 1 ? (list.at(0).string ?? '*') : '*');
  return constraints
    .at('resourceRules')
    .items()
    .flatMap((rule) =>
      rule
        .at('resources')
        .items()
        .map((at) => {
          const [resource, subresource = ''] = at.string?.split('/') ?? [];
          if (resource === undefined) return { at, type: undefined, namespace };
          const [group, version] = [only(rule.at('apiGroups')), only(rule.at('apiVersions'))];
          return {
            at,
            type: { group, version, kind: kindOf(resource, group, cluster), subresource },
            namespace,
          };
        }),
    );
}

/** Filters name kinds. A resource that none of them stands for keeps its own name, which only a wildcard covers. */
function kindOf(resource: string, group: string, cluster: Cluster): string {
  const kinds = installationOf(cluster).resourceFilters.map(
    ({ value }) => parseKindSelector(display(value[0])).kind,
  );
  return kinds.find((kind) => resourceName({ group, version: '', kind }, cluster) === resource) ?? resource;
}

export function filterDropping({ type, namespace }: Matched, cluster: Cluster): ResourceFilter | undefined {
  const covers = (pattern: unknown, text: string): boolean =>
    pattern === '*' ||
    pattern === text ||
    (typeof pattern === 'string' && !hasWildcard(text) && wildcardMatches(pattern, text));
  return installationOf(cluster).resourceFilters.find(({ value: [kind, place, name], unknownReason }) => {
    if (unknownReason || !type || typeof kind !== 'string' || name !== '*') return false;
    const filtered = parseKindSelector(kind);
    return (
      covers(place, namespace?.string ?? '*') &&
      (['group', 'version', 'kind', 'subresource'] as const).every((part) =>
        covers(filtered[part], type[part]),
      )
    );
  });
}
