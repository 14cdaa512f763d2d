import { workloadsNear } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import type { Exception } from '../../model/exception';
import { isNear } from '../../model/footprints';
import { isReadInFull, joinedIn } from '../../model/live';
import { isUnknown } from '../../model/unknown';
import { get, sameValue, withValue, type Value } from '../../model/value';
import type { Workload } from '../../model/workload';
import { activeEngines, boundsOf, engineOf, readExceptions } from '../../plugin/engines';
import { LIVE_SOURCES, type RemovablePart } from '../../plugin/live';
import { coverageOfPair, type Coverage } from '../coverage';
import { isEvaluated, simulate } from '../simulate';
import { runningCopies } from './running';
import { needsOf } from '../suggest/needs';
import type { Violation } from '../../model/decision';

interface Unneeded {
  readonly isWhole: boolean;
  /** These can go together. Empty if the whole exception can. */
  readonly parts: readonly RemovablePart[];
  /** How many known workloads it matches. */
  readonly matched: number;
}

/**
 * What nothing that runs or is deployed needs of an exception. Undefined where that is not known, since absence
 * means "no" only where the snapshot has read everything. Read it through `cluster.deriveFor`.
 */
export function unneededOf(cluster: Cluster, exception: Exception): Unneeded | undefined {
  const live = joinedIn(cluster)?.live;
  if (!live || !cluster.derive(activeEngines).includes(engineOf(exception))) return undefined;
  const bounds = boundsOf(exception, cluster);
  if (
    bounds.footprints.length === 0 ||
    !bounds.footprints.every(({ namespace }) => isReadInFull(live, namespace))
  )
    return undefined;
  const parts = LIVE_SOURCES.of(exception).removableParts?.(exception, cluster);
  if (!parts || cluster.unread.some(({ cause }) => cause === 'local')) return undefined;

  const copies = cluster
    .derive(runningCopies)
    .filter(({ namespace, name }) => isNear(bounds, namespace, name));
  const coverages = [...workloadsNear(cluster, bounds), ...copies]
    .filter((workload) => isEvaluated(cluster, workload))
    .map((workload) => coverageOfPair(cluster, exception, workload))
    .filter(({ aims }) => aims);
  if (coverages.some(isUndecided)) return undefined;
  const matching = coverages.filter(({ exceptionMatches }) =>
    exceptionMatches.some(({ match }) => match.relevant && match.matched === true),
  );
  const users = matching
    .filter(({ waived }) => waived.length > 0)
    .map(({ simulation }) => simulation.workload);
  if (users.length > 0)
    return {
      isWhole: false,
      parts: unneededParts(cluster, exception, parts, users),
      matched: matching.length,
    };
  // One that is meant for a workload which it fails to admit needs fixing, not removing.
  if (coverages.some((coverage) => hasViolation(coverage, 'blocked', 'audited'))) return undefined;
  const without = cluster.replacing(exception.node, undefined);
  const isSame = ({ simulation: { workload } }: Coverage): boolean =>
    sameValue(storedSpecs(cluster, workload), storedSpecs(without, workload));
  return matching.every(isSame) ? { isWhole: true, parts: [], matched: matching.length } : undefined;
}

/** Of a policy that the exception names. */
function hasViolation(
  { exceptionMatches, exception }: Coverage,
  ...statuses: Violation['status'][]
): boolean {
  return exceptionMatches.some(({ match, admission }) =>
    admission.violations.some(
      ({ engine, policy, status }) =>
        engine === exception.engine && match.policies.includes(policy) && statuses.includes(status),
    ),
  );
}

function isUndecided(coverage: Coverage): boolean {
  const results = coverage.exceptionMatches
    .filter(({ match }) => match.relevant)
    .map(({ match }) => match.matched);
  return results.some(isUnknown)
    ? hasViolation(coverage, 'unknown', 'blocked', 'audited', 'waived')
    : results.includes(true) && hasViolation(coverage, 'unknown');
}

/** An exemption can also keep a mutation away. */
function storedSpecs(cluster: Cluster, workload: Workload): Value[] {
  return simulate(cluster, workload).admissions.map(({ request }) => get(request.object, 'spec') ?? null);
}

/** A part is unneeded if, without it and those found so far, the exception itself still waives all that it did. */
function unneededParts(
  cluster: Cluster,
  exception: Exception,
  parts: readonly RemovablePart[],
  users: readonly Workload[],
): RemovablePart[] {
  const index = parts.length > 0 ? cluster.roots.findIndex((root) => root.contains(exception.node)) : -1;
  const position = cluster.roots[index]?.read(readExceptions).indexOf(exception) ?? -1;
  const effectOn = (trial: Cluster, workload: Workload): string => {
    const own = trial.roots[index]?.read(readExceptions)[position];
    // Scans also report the requests that admission passes over, such as a Deployment's ReplicaSet.
    const violations = needsOf(trial, workload).map(({ violation }) => violation);
    return JSON.stringify(
      violations.map(({ status, waivedBy }) => [status, own !== undefined && waivedBy.includes(own)]),
    );
  };
  const depth = exception.node.path.length;
  const dropped: RemovablePart[] = [];
  // The later ones are tried first, so that positions hold, and of two that overlap the first stays.
  const ordered = parts.toSorted(
    (a, b) => a.node.path.length - b.node.path.length || b.node.span().start - a.node.span().start,
  );
  for (const part of ordered) {
    const gone = [...dropped, part];
    const isLast =
      part.node.parent?.items().every((item) => gone.some(({ node }) => node.contains(item))) ?? true;
    if (isLast || dropped.some(({ node }) => node.contains(part.node))) continue;
    const value = gone
      .map(({ node }) => node.path.slice(depth))
      .sort((a, b) => b.length - a.length || Number(b.at(-1)) - Number(a.at(-1)))
      .reduce<Value>((left, path) => withValue(left, path, undefined), exception.node.value ?? null);
    const trial = cluster.replacing(exception.node, value);
    if (users.every((workload) => effectOn(trial, workload) === effectOn(cluster, workload)))
      dropped.push(part);
  }
  return dropped;
}
