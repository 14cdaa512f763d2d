import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import { resourceAt, type Resource } from '../../../model/resource';
import { and, some } from '../../../model/truth';
import { display } from '../../../model/unknown';
import type { Request } from '../../../model/workload';
import type { Mutation } from '../../engine';
import { isOneOf } from '../../pss/pod';
import { matchesSelector } from '../../requests/selector';
import { gates } from '../installation/gates';
import { rulesForKind } from '../legacy/lookup';
import { labelsOfNamespace } from '../legacy/match';
import { scopeOf } from '../legacy/scope';
import { matchingExceptions, waiversFor } from '../legacy/waivers';
import { checkPreconditions } from '../patterns';
import { get } from '../../../model/value';

/** A policy that may change a request in a way that is not computed. */
export interface Mutator {
  readonly policy: string;
  readonly rule?: string;
  readonly source: Node;
}

export function mutate(request: Request, cluster: Cluster): Mutation {
  const trace = mutatorsOf(request, cluster).map(({ policy, source }) => ({
    engine: 'kyverno' as const,
    gate: 'mutation' as const,
    source,
    text: `${policy} may change this ${request.kind}, and Carveout does not compute how.`,
  }));
  return { object: request.object, trace };
}

/** Those of the request, or else of the nearest request that it is made from. */
export function uncomputedMutators(request: Request, cluster: Cluster): Mutator[] {
  const own = mutatorsOf(request, cluster);
  return own.length > 0 || !request.owner ? own : uncomputedMutators(request.owner, cluster);
}

function mutatorsOf(request: Request, cluster: Cluster): Mutator[] {
  const mutators = [
    ...legacyMutators(request, cluster),
    ...cluster
      .collect(readMutatingPolicies)
      .filter((policy) => mayMatch(policy, request, cluster))
      .map(({ name, node }) => ({ policy: display(name), source: node })),
  ];
  return mutators.length > 0 && gates(request, cluster).judged === false ? [] : mutators;
}

function legacyMutators(request: Request, cluster: Cluster): Mutator[] {
  return rulesForKind(cluster, request).flatMap(({ policy, rules }) =>
    rules
      .filter((rule) => {
        // With targets, a rule changes other objects than the request's.
        if (rule.type !== 'mutate' || rule.node.at('mutate', 'targets').items().length > 0) return false;
        if (policy.spec.at('admission').value === false || scopeOf(policy, rule, request, cluster).applies === false) return false;
        const input = { rule: rule.node, autogenPath: rule.autogenPath, request, cluster };
        const { waivers } = waiversFor(policy, rule, matchingExceptions(request, cluster), input);
        return checkPreconditions(input) !== false && !waivers.some(({ applies }) => applies === true);
      })
      .map((rule) => ({ policy: display(policy.key), rule: display(rule.name), source: rule.node })),
  );
}

function readMutatingPolicies(root: Node): Resource[] {
  const policy = resourceAt(root, 'policies.kyverno.io', 'MutatingPolicy', 'NamespacedMutatingPolicy');
  return policy ? [policy] : [];
}

function mayMatch({ node }: Resource, request: Request, cluster: Cluster): boolean {
  const constraints = node.at('spec', 'matchConstraints');
  const singular = request.kind.toLowerCase();
  const resources = ['*', '*/*', singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, 'ies')];
  const lists = (list: Node, wanted: readonly string[]): boolean => some(list.items(), ({ value }) => isOneOf(value, wanted)) !== false;
  const selected = and(
    constraints.at('resourceRules').items().some((rule) => lists(rule.at('resources'), resources) && lists(rule.at('operations'), ['*', 'CREATE'])),
    matchesSelector(constraints.at('objectSelector').value, get(request.object, 'metadata', 'labels')),
    request.namespace === undefined || matchesSelector(constraints.at('namespaceSelector').value, labelsOfNamespace(request, cluster)),
  );
  return selected !== false;
}
