import { activeEngines } from '../plugin/engines';
import { decodedAgain, firstRequest, nextRequest, withGeneratedName } from '../kubernetes/requests/chain';
import { afterPlugins } from '../kubernetes/requests/plugins';
import { withTokenNote } from '../kubernetes/requests/plugins/service-account';
import { isAlwaysEvaluated, readWorkloads } from '../kubernetes/requests/workloads';
import type { Cluster } from '../model/cluster';
import {
  joinDecisions,
  verdictOf,
  type Decision,
  type TraceStep,
  type Verdict,
  type Violation,
} from '../model/decision';
import { concealed } from '../model/secret';
import type { ValueMap } from '../model/value';
import { clauseOf } from '../model/wording';
import type { Request, Workload } from '../model/workload';
import { ifDeployed, lateException, laterThan } from './as-deployed';
import { concealedWorkload, reworded, withoutDifferences } from './secret-wording';
import { isObserved } from '../model/live';
import { LIVE_SOURCES } from '../plugin/live';
import { withInjected } from './live/running';

/** All the engines' answers to one request. */
export interface Admission extends Decision {
  /** As validation saw it. It may hold secrets, so it is only for evaluation. */
  readonly request: Request;
  /** The same without them, for output. */
  readonly shown: Request;
  readonly verdict: Verdict;
}

export interface Simulation {
  readonly workload: Workload;
  /** The written object first, then what controllers make of it. */
  readonly admissions: readonly Admission[];
  readonly violations: readonly Violation[];
  /** A workload runs only if its whole chain is admitted. */
  readonly verdict: Verdict;
}

export function simulate(cluster: Cluster, workload: Workload): Simulation {
  return cluster.deriveFor(runChain, workload);
}

export function evaluatedWorkloads(cluster: Cluster): readonly Workload[] {
  return cluster.derive(findEvaluated);
}

export function isEvaluated(cluster: Cluster, workload: Workload): boolean {
  return (
    isAlwaysEvaluated(workload) ||
    cluster.derive(activeEngines).some((engine) => engine.evaluates(workload, cluster))
  );
}

function findEvaluated(cluster: Cluster): Workload[] {
  return cluster.collect(readWorkloads).filter((workload) => isEvaluated(cluster, workload));
}

/** Requests after a denied one are checked too, so that one round of edits can fix them all. */
function runChain(cluster: Cluster, workload: Workload): Simulation {
  const whole = chainOf(cluster, workload);
  const later = whole.verdict === 'denied' ? undefined : laterThan(cluster, workload);
  const late = later && lateException(whole.violations, later);
  if (!later || late === undefined) return whole;
  const earlier = [...later.keys()].reduce((rest, root) => rest.replacing(root, undefined), cluster);
  const explained = (violation: Violation): Violation =>
    violation.status === 'blocked'
      ? { ...violation, reason: `${clauseOf(violation.reason)}, and ${late}` }
      : violation;
  const first = chainOf(earlier, workload, explained);
  return first.verdict === 'admitted' ? whole : first;
}

function chainOf(
  cluster: Cluster,
  workload: Workload,
  explained?: (violation: Violation) => Violation,
): Simulation {
  const real = [...admissionsOf(cluster, workload)];
  const shown = real.some(({ request }) => concealed(request.object) !== request.object)
    ? withoutSecrets(cluster, workload, real)
    : real;
  const admissions =
    !explained && !workload.node.doc.mayBeAbsent
      ? shown
      : shown.map((admission) => {
          const violations = admission.violations.map((each) =>
            ifDeployed(explained?.(each) ?? each, workload),
          );
          return { ...admission, violations, verdict: verdictOf(violations) };
        });
  const violations = admissions.flatMap((admission) => admission.violations);
  return { workload, admissions, violations, verdict: verdictOf(violations) };
}

function withoutSecrets(cluster: Cluster, workload: Workload, real: readonly Admission[]): Admission[] {
  // A mutation may have added more.
  const conceal = (request: Request): Request => ({
    ...request,
    object: concealed(request.object) as ValueMap,
  });
  const copies = [...admissionsOf(cluster, concealedWorkload(workload), conceal)];
  return real.map((admission, index) => {
    const object = withoutDifferences(admission.request.object, copies[index]?.request.object);
    return { ...admission, ...reworded(admission, copies[index]), shown: { ...admission.request, object } };
  });
}

/** The verdict of `simulate`, at less cost: it stops at a denial, and keeps nothing. */
export function verdictOn(cluster: Cluster, workload: Workload): Verdict {
  if (workload.node.doc.mayBeAbsent || laterThan(cluster, workload).size > 0)
    return runChain(cluster, workload).verdict;
  let verdict: Verdict = 'admitted';
  for (const admission of admissionsOf(cluster, workload)) {
    if (admission.verdict === 'denied') return 'denied';
    if (admission.verdict === 'unknown') verdict = 'unknown';
  }
  return verdict;
}

function* admissionsOf(
  cluster: Cluster,
  workload: Workload,
  afterMutation?: (request: Request) => Request,
): Generator<Admission> {
  let request: Request | undefined = firstRequest(workload, cluster.settings);
  while (request) {
    const admission = admit(cluster, request, afterMutation);
    yield admission;
    request = cluster.settings.asWritten ? undefined : nextRequest(admission.request);
  }
}

/** Every engine's mutations, then every engine's validation, as the API server orders them. Its words can quote a secret. */
export function admit(
  cluster: Cluster,
  sent: Request,
  afterMutation = (request: Request) => request,
): Admission {
  const engines = cluster.derive(activeEngines);
  const mutations: TraceStep[] = [];
  const received = afterPlugins(sent, cluster);
  const wasMutated = !sent.owner && isObserved(sent.workload.node);
  let mutated = received;
  for (const engine of engines) {
    if (wasMutated && !LIVE_SOURCES.of({ engine: engine.id }).onlySetsDefaults) continue;
    const { object, trace } = engine.mutate(mutated, cluster);
    if (object !== mutated.object) mutated = { ...mutated, object };
    mutations.push(...trace);
  }
  mutated = withInjected(mutated, cluster);
  const request = afterMutation(
    cluster.settings.asWritten
      ? mutated
      : withGeneratedName(mutated === received ? mutated : afterPlugins(decodedAgain(mutated), cluster)),
  );
  const decision = joinDecisions(engines.map((engine) => engine.validate(request, cluster)));
  return {
    request,
    shown: request,
    violations: decision.violations.map((violation) => withTokenNote(violation, request)),
    results: decision.results,
    trace: [...mutations, ...decision.trace],
    verdict: verdictOf(decision.violations),
  };
}
