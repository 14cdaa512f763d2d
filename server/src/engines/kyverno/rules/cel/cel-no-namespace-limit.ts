import {
  isOpen,
  matchesOnlyClusterScoped,
  namesLeftOut,
  reachesAllNamespaces,
} from '../../../../cel-policy/open-names';
import type { Cluster } from '../../../../model/cluster';
import { listOf } from '../../../../model/wording';
import type { Rule } from '../../../../rules/rule';
import { isWhole } from '../../../../rules/whole';
import { canDeny } from '../../evaluate/cel/validate';
import { describeAlternatives } from '../../evaluate/cel/reach';
import type { CelException } from '../../read/cel/exceptions';
import { policiesOf, readCelPolicies, type CelPolicy } from '../../read/cel/policies';
import { readableExceptions } from './exceptions';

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
      for (const { at, names } of namesLeftOut(
        policy.spec.at('matchConstraints'),
        policy.bodies.get().conditions,
      )) {
        yield {
          at,
          severity,
          message: `This has no namespace limit, so any object named ${listOf(names, 'or', 3)} skips ${policy.key}, whoever creates it and in any namespace. Use a PolicyException with a condition on request.namespace too.`,
        };
      }
    }
  },
};

function isForAllNamespaces({ node, spec, isValidating, isNamespaced, bodies }: CelPolicy): boolean {
  return (
    isValidating &&
    !isNamespaced &&
    isWhole(node) &&
    reachesAllNamespaces(spec.at('matchConstraints'), bodies.get().conditions)
  );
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
