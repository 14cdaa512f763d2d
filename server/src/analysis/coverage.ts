import { activeEngines, boundsOf, engineOf, readExceptions, unboundedExceptions } from '../plugin/engines';
import { CROWD, ExceptionIndex, mayFitLabels } from '../model/footprints';
import { workloadsNear } from '../kubernetes/requests/workloads';
import type { Cluster } from '../model/cluster';
import { unique } from '../model/collections';
import type { Violation } from '../model/decision';
import type { Exception, Match } from '../model/exception';
import { and, every, type Truth } from '../model/truth';
import { isUnknown } from '../model/unknown';
import { get } from '../model/value';
import type { Container, Request, Workload } from '../model/workload';
import { listOf } from '../model/wording';
import { rewordedMatch } from './secret-wording';
import { isEvaluated, simulate, type Admission, type Simulation } from './simulate';

export interface ContainerCoverage {
  /** Undefined for an object without containers, which is covered as a whole. */
  readonly container: Container | undefined;
  readonly covered: Truth;
  /** It breaks something that the exception waives, or that a policy named by the exception blocks or may block. */
  readonly needed: boolean;
  readonly reason: string;
}

/** How one exception meets one workload, over the whole request chain. */
export interface Coverage {
  readonly exception: Exception;
  readonly simulation: Simulation;
  /** One for each request of the chain. */
  readonly exceptionMatches: readonly { readonly admission: Admission; readonly match: Match }[];
  /** Whether it matches every request that it has to. */
  readonly matched: Truth;
  /** It matches, may match, or nearly matches some request. */
  readonly aims: boolean;
  readonly containers: readonly ContainerCoverage[];
  readonly waived: readonly Violation[];
  /** Violations of the policies that it names which still deny the workload. */
  readonly stillBlocked: readonly Violation[];
}

/** The workloads that the exception aims at. */
export function coverageOfException(cluster: Cluster, exception: Exception): readonly Coverage[] {
  return cluster.deriveFor(findWorkloads, exception);
}

/** The exceptions that aim at the workload. */
export function coverageOfWorkload(cluster: Cluster, workload: Workload): readonly Coverage[] {
  return cluster.deriveFor(findExceptions, workload);
}

function findWorkloads(cluster: Cluster, exception: Exception): Coverage[] {
  if (!cluster.derive(activeEngines).includes(engineOf(exception))) return [];
  return [...pairsNear(cluster, exception)].filter(({ aims }) => aims);
}

/** One at a time, so that an editor can answer requests in between. */
export function* pairsNear(cluster: Cluster, exception: Exception): Generator<Coverage> {
  const near = workloadsNear(cluster, boundsOf(exception, cluster)).filter((workload) =>
    isEvaluated(cluster, workload),
  );
  for (const workload of near)
    if (near.length <= CROWD || mayHaveLabels(cluster, exception, workload))
      yield coverageOfPair(cluster, exception, workload);
}

function findExceptions(cluster: Cluster, workload: Workload): Coverage[] {
  const near = cluster.derive(indexExceptions).near(workload.namespace, workload.name);
  return unique([...near, ...cluster.derive(unboundedExceptions)])
    .filter((exception) => near.length <= CROWD || mayHaveLabels(cluster, exception, workload))
    .filter((exception) => cluster.derive(activeEngines).includes(engineOf(exception)))
    .map((exception) => coverageOfPair(cluster, exception, workload))
    .filter(({ aims }) => aims);
}

function mayHaveLabels(cluster: Cluster, exception: Exception, workload: Workload): boolean {
  return (
    boundsOf(exception, cluster).footprints.some(({ label }) => !label) ||
    simulate(cluster, workload).admissions.some(({ request }) =>
      mayFitLabels(exception, get(request.object, 'metadata', 'labels')),
    )
  );
}

function indexExceptions(cluster: Cluster): ExceptionIndex<Exception> {
  return ExceptionIndex.of(cluster, readExceptions);
}

/** For any pair, however far apart: the answer to "why is this not covered?". */
export function coverageOfPair(cluster: Cluster, exception: Exception, workload: Workload): Coverage {
  return cluster.remembered(exception, workload, () => findCoverage(cluster, exception, workload));
}

function findCoverage(cluster: Cluster, exception: Exception, workload: Workload): Coverage {
  const simulation = simulate(cluster, workload);
  const exceptionMatches = simulation.admissions.map((admission) => {
    const examine = (request: Request): Match => engineOf(exception).examine(exception, request, cluster);
    const match = examine(admission.request);
    const hasSecrets = admission.shown !== admission.request;
    return { admission, match: hasSecrets ? rewordedMatch(match, () => examine(admission.shown)) : match };
  });
  const relevant = exceptionMatches.map(({ match }) => match).filter((match) => match.relevant);
  const policies = new Set(relevant.flatMap((match) => match.policies));
  const waived = simulation.violations.filter(({ waivedBy }) => waivedBy.includes(exception));
  const named = simulation.violations.filter(
    ({ engine, policy }) => engine === exception.engine && policies.has(policy),
  );
  const stillBlocked = named.filter(({ status }) => status === 'blocked');
  const undecided = named.filter(({ status }) => status === 'unknown');
  const matched = relevant.length > 0 && every(relevant, (match) => match.matched);
  const bypass = relevant.length === 0 ? bypassOf(exception, exceptionMatches) : undefined;
  const ownPart = matched === false ? sharedChain(exceptionMatches, named) : undefined;
  const subjects = workload.containers.length > 0 ? workload.containers : [undefined];
  return {
    exception,
    simulation,
    exceptionMatches,
    matched,
    aims: relevant.some((match) => match.near || match.matched !== false) || bypass !== undefined,
    containers: subjects.map((container) =>
      bypass === undefined
        ? coverContainer(container, ownPart ?? relevant, ownPart ? true : matched, {
            waived,
            stillBlocked,
            undecided,
          })
        : { container, covered: false, needed: false, reason: `It needs no exception. ${bypass}` },
    ),
    waived,
    stillBlocked,
  };
}

/** The requests that it matches, where other exceptions waive those that it misses. */
function sharedChain(
  exceptionMatches: Coverage['exceptionMatches'],
  named: readonly Violation[],
): Match[] | undefined {
  const relevant = exceptionMatches.filter(({ match }) => match.relevant);
  const own = relevant.map(({ match }) => match).filter(({ matched }) => matched === true);
  const left = relevant
    .filter(({ match }) => match.matched !== true)
    .flatMap(({ admission }) => admission.violations.filter((violation) => named.includes(violation)));
  return own.length > 0 && left.length > 0 && left.every(({ status }) => status === 'waived')
    ? own
    : undefined;
}

/** Why the engine never checks an object that the exception matches. */
function bypassOf({ engine }: Exception, [first]: Coverage['exceptionMatches']): string | undefined {
  const steps = first?.match.matched === true ? first.admission.trace : [];
  return steps.find((step) => step.engine === engine && (step.gate === 'webhook' || step.gate === 'filter'))
    ?.text;
}

function coverContainer(
  container: Container | undefined,
  matches: readonly Match[],
  matched: Truth,
  { waived, stillBlocked, undecided }: Record<'waived' | 'stillBlocked' | 'undecided', readonly Violation[]>,
): ContainerCoverage {
  // A pod-level violation concerns every container.
  const concerns = (violation: Violation): boolean =>
    violation.container === undefined || violation.container === container?.name;
  const needs = waived.filter(concerns);
  const needed = needs.length > 0 || [...stillBlocked, ...undecided].some(concerns);
  const reach = matches.at(-1)?.containers.find((entry) => entry.container === container?.name);
  const covered = and(matched, reach?.reached ?? container === undefined);
  if (matched !== true && covered === matched)
    return { container, covered, needed, reason: whyNot(matches, matched) };
  const sentences = [
    reach?.reason ?? (container ? 'The exception does not reach it.' : 'The exception matches it.'),
  ];
  if (covered === true && needs.length > 0) sentences.push(`It needs this for ${namesOf(needs)}.`);
  if (covered === true && !needed) sentences.push('It does not need this.');
  const left = stillBlocked.filter(concerns);
  if (left.length > 0) sentences.push(`It still fails ${namesOf(left)}.`);
  return { container, covered, needed, reason: sentences.join(' ') };
}

function whyNot(matches: readonly Match[], matched: Truth): string {
  const decisive = (truth: Truth): boolean => (matched === false ? truth === false : isUnknown(truth));
  const step = matches.find((match) => decisive(match.matched))?.steps.find(({ result }) => decisive(result));
  if (step) return step.text;
  return isUnknown(matched)
    ? `Unknown: ${matched.reason}.`
    : 'No policy that the exception names checks this workload.';
}

/** What a violation is called in a sentence or a table heading. */
export function subjectOf(violation: Violation): string {
  return violation.control ?? violation.policy;
}

function namesOf(violations: readonly Violation[]): string {
  return listOf(unique(violations.map(subjectOf)));
}
