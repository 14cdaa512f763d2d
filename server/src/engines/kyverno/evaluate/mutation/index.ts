import type { Cluster } from '../../../../model/cluster';
import { uniqueBy } from '../../../../model/collections';
import type { Decision, Violation } from '../../../../model/decision';
import { and } from '../../../../model/truth';
import { display, isUnknown, Unknown } from '../../../../model/unknown';
import type { Request, Workload } from '../../../../model/workload';
import type { Mutation } from '../../../../plugin/engine';
import { firstRequest, nextRequest } from '../../../../kubernetes/requests/chain';
import { afterPlugins } from '../../../../kubernetes/requests/plugins';
import { rejectionsOf } from '../../read/validation';
import { mayApplyTo, policiesForKind } from '../cel/constraints';
import { celPolicies, type CelPolicy } from '../../read/cel/policies';
import { isMutatingPolicy } from './writers';
import { kyvernoHas } from '../../read/installation';
import { admissionFilters } from '../admission-filters';
import { rulesForKind } from '../../read/in-force/lookup';
import { readCelMutators } from './cel';
import { isSame } from './changes';
import { either } from './unknown-fields';
import { titleOf, type Mutator } from './effect';
import { legacyMutator } from './legacy';
import { runInAnyOrder, runInOrder, type Settled } from './order';
import { traceOf } from './trace';

export function mutate(request: Request, cluster: Cluster): Mutation {
  if (mutatorsFor(request, cluster).length === 0) return { object: request.object, trace: [] };
  const usual = cluster.deriveFor(asSent, request.owner ?? request.workload);
  const isUsual =
    JSON.stringify(usual?.userInfo) === JSON.stringify(request.userInfo) &&
    isSame(usual?.object, request.object);
  const settled = (isUsual ? usualOutcome(request, cluster) : undefined) ?? settle(request, cluster);
  return { object: settled.object, trace: traceOf(settled) };
}

/** Whether a MutatingPolicy may be asked about the object. */
export function celMutates(workload: Workload, cluster: Cluster): boolean {
  return mayApplyTo(workload, mutatingPolicies, cluster);
}

/** The errors that mutating this request ended in. */
export function mutationErrors(mutated: Request, cluster: Cluster): Decision {
  const effects =
    mutatorsFor(mutated, cluster).length > 0 ? (usualOutcome(mutated, cluster)?.effects ?? []) : [];
  const errors = uniqueBy(
    effects.flatMap(({ error, ...effect }) => (error ? [{ ...effect, ...error }] : [])),
    titleOf,
  );
  return {
    violations: errors.map(({ policy, rule, source, reason, denies }): Violation => ({
      engine: 'kyverno',
      policy,
      rule,
      source,
      waivedBy: [],
      status: denies === true ? 'blocked' : denies === false ? 'audited' : 'unknown',
      reason: isUnknown(denies)
        ? reason === denies.reason
          ? reason
          : `the mutation may fail (${reason}), but ${denies.reason}`
        : `The mutation fails: ${reason}.`,
    })),
    results: errors.map(({ policy, rule, occurs }) => ({
      policy,
      rule,
      result: occurs === true ? 'error' : 'unknown',
    })),
    trace: [],
  };
}

/** `kyverno apply` validates with the legacy policies before it runs any MutatingPolicy. */
export function asLegacyValidationSees(mutated: Request, cluster: Cluster): Request {
  const mutators = cluster.settings.asWritten ? mutatorsFor(mutated, cluster) : [];
  const legacy = mutators.filter(({ family }) => family === 'legacy');
  return legacy.length === mutators.length
    ? mutated
    : {
        ...mutated,
        object: runInOrder(
          legacy,
          cluster.deriveFor(asSent, mutated.owner ?? mutated.workload) ?? mutated,
          cluster,
        ).object,
      };
}

/** In the order of `kyverno apply`. */
export function mutatorsFor(request: Request, cluster: Cluster): Mutator[] {
  const legacy = rulesForKind(cluster, request).flatMap(({ policy, rules }) => {
    const mutator = legacyMutator(policy, rules);
    return mutator ? [{ mutator, key: display(policy.key) }] : [];
  });
  // Of several with one name, a cluster keeps the last.
  const kept = cluster.settings.asWritten ? legacy : uniqueBy(legacy.reverse(), ({ key }) => key).reverse();
  return [
    ...kept.map(({ mutator }) => mutator),
    ...policiesForKind(request, mutatingPolicies, cluster).flatMap(({ node }) => node.read(readCelMutators)),
  ];
}

function mutatingPolicies(cluster: Cluster): CelPolicy[] {
  return celPolicies(cluster).filter(
    (policy) => isMutatingPolicy(policy) && rejectionsOf(policy.node, cluster).length === 0,
  );
}

/** What the manifest, or the controller of the request before, sends. */
function asSent(cluster: Cluster, origin: Request | Workload): Request | undefined {
  const request = 'workload' in origin ? nextRequest(origin) : firstRequest(origin, cluster.settings);
  return request && afterPlugins(request, cluster);
}

/** Mutation and validation ask about the same request, which is settled once. */
function usualOutcome({ owner, workload }: Request, cluster: Cluster): Settled | undefined {
  const sent = cluster.deriveFor(asSent, owner ?? workload);
  return sent && cluster.deriveFor(settleIn, sent);
}

function settleIn(cluster: Cluster, request: Request): Settled {
  return settle(request, cluster);
}

function settle(request: Request, cluster: Cluster): Settled {
  const candidates = mutatorsFor(request, cluster);
  if (candidates.length === 0 || cluster.settings.asWritten)
    return { ...runInOrder(candidates, request, cluster), contested: [] };
  const evaluated = {
    legacy: admissionFilters(request, cluster, 'legacy').evaluated,
    cel: admissionFilters(request, cluster).evaluated,
  };
  const mutators = candidates.filter(({ family }) => evaluated[family] !== false);
  const settled = withDroppedPatches(runInAnyOrder(mutators, request, cluster), mutators, request, cluster);
  const unknownReason = settled.effects.map(({ mutator }) => evaluated[mutator.family]).find(isUnknown);
  if (!unknownReason) return settled;
  const effects = settled.effects.map((effect) => ({
    ...effect,
    error: effect.error && { ...effect.error, denies: and(effect.error.denies, unknownReason) },
  }));
  return { ...settled, effects, object: either(request.object, settled.object, unknownReason) };
}

/** When a policy fails and the request goes on, Kyverno may drop the patches of those that share its webhook. */
function withDroppedPatches(
  settled: Settled,
  mutators: readonly Mutator[],
  request: Request,
  cluster: Cluster,
): Settled {
  const isReworked = kyvernoHas(cluster, 'mutatingPolicyReworked');
  const failures = settled.effects.filter(
    ({ error, mutator }) => error?.denies === false && (mutator.family === 'legacy' || !isReworked),
  );
  const [failed] = failures;
  if (!failed) return settled;
  const unknownReason = new Unknown(
    `${failed.policy} fails, and Kyverno may then drop the changes of other policies`,
  );
  const spared = mutators.filter(({ family }) => !failures.some(({ mutator }) => mutator.family === family));
  return {
    ...settled,
    object: either(settled.object, runInOrder(spared, request, cluster).object, unknownReason),
  };
}
