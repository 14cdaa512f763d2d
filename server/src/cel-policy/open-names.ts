import { CLUSTER_SCOPED, isBuiltInGroup, isClusterScoped } from '../kubernetes/requests/kinds';
import { singularOf } from '../kubernetes/requests/resource-names';
import type { Node } from '../model/node';
import { display, type Text } from '../model/unknown';
import {
  alternativesAgainst,
  limitsOn,
  readAlternatives,
  type Alternative,
  type Limit,
} from './alternatives';
import type { Expression } from './body';

const NAME_PATTERNS: Readonly<Record<Limit['test'], (text: string) => string>> = {
  equals: (text) => text,
  startsWith: (text) => `${text}*`,
  endsWith: (text) => `*${text}`,
  contains: (text) => `*${text}*`,
  matches: (text) => `like /${text}/`,
};

/** A selector or a condition that only leaves some namespaces out confines nothing. */
export function reachesAllNamespaces(constraints: Node, conditions: readonly Expression[]): boolean {
  return (
    constraints.at('resourceRules').items().some(matchesNamespaced) &&
    onlyLeavesOut(constraints.at('namespaceSelector')) &&
    readAlternatives(conditions).some(isOpen)
  );
}

export function onlyLeavesOut(selector: Node): boolean {
  const leavesOut = (term: Node): boolean => /^(NotIn|DoesNotExist)$/.test(term.at('operator').string ?? '');
  return !selector.at('matchLabels').isSet && selector.at('matchExpressions').items().every(leavesOut);
}

/** The names that a policy's own `matchConditions` and `excludeResourceRules` spare wherever they are used. */
export function namesLeftOut(
  constraints: Node,
  conditions: readonly Expression[],
): { at: Node; names: string[] }[] {
  const inConditions = conditions.map((condition) => ({
    at: condition.node,
    names: alternativesAgainst(condition)
      .filter((alternative) => isOpen(alternative) && alternative.every(({ field }) => field !== 'opaque'))
      .flatMap((alternative) => limitsOn(alternative, 'name'))
      .flatMap(({ test, values }) => values.map((value) => NAME_PATTERNS[test](display(value)))),
  }));
  const inExcludes = constraints
    .at('excludeResourceRules')
    .items()
    .filter(matchesNamespaced)
    .map((rule) => ({ at: rule.at('resourceNames'), names: rule.at('resourceNames').texts().map(display) }));
  return [...inConditions, ...inExcludes].filter(({ names }) => names.length > 0);
}

/** The scope of a custom resource is not known here. */
function matchesNamespaced(rule: Node): boolean {
  const groups = rule.at('apiGroups').texts().map(display);
  return groups.some((group) => group === '*' || isBuiltInGroup(group)) && !matchesOnlyClusterScoped([rule]);
}

export function matchesOnlyClusterScoped(rules: readonly Node[]): boolean {
  return rules.every((rule) => rule.at('resources').texts().every(isClusterScopedResource));
}

/** A limit on the user is as good as one on the namespace, and a part that is not understood may be either. */
export function isOpen(alternative: Alternative): boolean {
  const mayLimit = alternative.some(
    (clause) =>
      clause.field === 'opaque' && /namespace|userInfo|^$/i.test(clause.condition.node.string ?? ''),
  );
  const isLimited = (['namespace', 'namespace-label', 'user', 'group'] as const).some(
    (field) => limitsOn(alternative, field).length > 0,
  );
  const hasNoNamespace = limitsOn(alternative, 'kind').some(({ values }) =>
    values.every((kind) => typeof kind !== 'string' || isClusterScoped(kind)),
  );
  return !mayLimit && !isLimited && !hasNoNamespace;
}

/** A custom resource tells by its name. */
function isClusterScopedResource(resource: Text): boolean {
  if (typeof resource !== 'string') return false;
  const singular = singularOf(resource.split('/')[0] ?? '');
  return (
    /^cluster|class$/.test(singular) || [...CLUSTER_SCOPED].some((kind) => kind.toLowerCase() === singular)
  );
}
