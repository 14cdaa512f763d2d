import {
  alternativesAgainst,
  limitsOn,
  readAlternatives,
  type Alternative,
  type Limit,
} from '../../../../cel-policy/alternatives';
import { CLUSTER_SCOPED, isBuiltInGroup, isClusterScoped } from '../../../../kubernetes/requests/kinds';
import { singularOf } from '../../../../kubernetes/requests/resource-names';
import type { Cluster } from '../../../../model/cluster';
import type { Node } from '../../../../model/node';
import { display, type Text } from '../../../../model/unknown';
import { listOf } from '../../../../model/wording';
import type { Rule } from '../../../../rules/rule';
import { isWhole } from '../../../../rules/whole';
import { canDeny } from '../../evaluate/cel/validate';
import { describeAlternatives } from '../../evaluate/cel/reach';
import type { CelException } from '../../read/cel/exceptions';
import { policiesOf, readCelPolicies, type CelPolicy } from '../../read/cel/policies';
import { readableExceptions } from './exceptions';

const NAME_PATTERNS: Readonly<Record<Limit['test'], (text: string) => string>> = {
  equals: (text) => text,
  startsWith: (text) => `${text}*`,
  endsWith: (text) => `*${text}`,
  contains: (text) => `*${text}*`,
  matches: (text) => `like /${text}/`,
};

export const noNamespaceLimit: Rule = {
  id: 'cel-no-namespace-limit',
  severity: 'warning',
  summary: 'A CEL exception, or a name that a CEL policy leaves out, applies in every namespace',
  *check(context) {
    for (const exception of readableExceptions(context)) {
      const open = exception.scope.find(isOpen);
      if (
        !open ||
        exception.scope.some(({ length }) => length === 0) ||
        isConfinedByPolicy(exception, context.cluster)
      )
        continue;
      yield {
        at: { node: exception.spec.at('matchConditions'), part: 'key' },
        message: `This exempts ${describeAlternatives([open])}, so anyone who can create such an object anywhere is exempt. Add a condition on request.namespace.`,
      };
    }
    for (const policy of context.written(readCelPolicies).filter(isForAllNamespaces)) {
      const severity = canDeny(policy, context.cluster) === true ? undefined : 'info';
      for (const { at, names } of namesLeftOut(policy)) {
        yield {
          at,
          severity,
          message: `This has no namespace limit, so any object named ${listOf(names, 'or', 3)} skips ${policy.key}, whoever creates it and in any namespace. Use a PolicyException with a condition on request.namespace too.`,
        };
      }
    }
  },
};

/** A selector or a condition that only leaves some namespaces out confines nothing. */
function isForAllNamespaces({ node, spec, isValidating, isNamespaced, bodies }: CelPolicy): boolean {
  const selector = spec.at('matchConstraints', 'namespaceSelector');
  const leavesOut = (term: Node): boolean => /^(NotIn|DoesNotExist)$/.test(term.at('operator').string ?? '');
  return (
    isValidating &&
    !isNamespaced &&
    isWhole(node) &&
    spec.at('matchConstraints', 'resourceRules').items().some(matchesNamespaced) &&
    !selector.at('matchLabels').isSet &&
    selector.at('matchExpressions').items().every(leavesOut) &&
    readAlternatives(bodies.get().conditions).some(isOpen)
  );
}

/** The names that a policy's own `matchConditions` and `excludeResourceRules` spare wherever they are used. */
function namesLeftOut({ spec, bodies }: CelPolicy): { at: Node; names: string[] }[] {
  const inConditions = bodies.get().conditions.map((condition) => ({
    at: condition.node,
    names: alternativesAgainst(condition)
      .filter((alternative) => isOpen(alternative) && alternative.every(({ field }) => field !== 'opaque'))
      .flatMap((alternative) => limitsOn(alternative, 'name'))
      .flatMap(({ test, values }) => values.map((value) => NAME_PATTERNS[test](display(value)))),
  }));
  const inExcludes = spec
    .at('matchConstraints', 'excludeResourceRules')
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

function matchesOnlyClusterScoped(rules: readonly Node[]): boolean {
  return rules.every((rule) => rule.at('resources').texts().every(isClusterScopedResource));
}

/** A limit on the user is as good as one on the namespace, and a part that is not understood may be either. */
function isOpen(alternative: Alternative): boolean {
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

function isConfinedByPolicy({ refs }: CelException, cluster: Cluster): boolean {
  return refs.every(
    (ref) =>
      typeof ref.kind !== 'string' ||
      ref.kind.startsWith('Namespaced') ||
      policiesOf(ref, cluster).some(({ spec }) =>
        matchesOnlyClusterScoped(spec.at('matchConstraints', 'resourceRules').items()),
      ),
  );
}

/** A custom resource tells by its name. */
function isClusterScopedResource(resource: Text): boolean {
  if (typeof resource !== 'string') return false;
  const singular = singularOf(resource.split('/')[0] ?? '');
  return (
    /^cluster|class$/.test(singular) || [...CLUSTER_SCOPED].some((kind) => kind.toLowerCase() === singular)
  );
}
