import { coverageOfException, type Coverage } from '../../analysis/coverage';
import { readWrittenEntries, type Entry } from '../../engines/uds/exemptions';
import { faultOf, type PatternFault } from '../../engines/uds/faults';
import { namesOf, narrowestPattern, type Names } from '../../engines/uds/patterns';
import { standingOf } from '../../engines/uds/refusals';
import type { Regex } from '../../expr/regex';
import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import type { Violation } from '../../model/decision';
import type { Match } from '../../model/exception';
import type { Fix } from '../../model/finding';
import type { Node } from '../../model/node';
import { describeResource } from '../../model/resource';
import { display } from '../../model/unknown';
import { listOf, quote } from '../../model/wording';
import type { Request, Workload } from '../../model/workload';
import type { Report, RuleContext } from '../rule';

/** An entry and the Pod or Service of one workload. */
export interface Aim extends Coverage {
  readonly workload: Workload;
  readonly request: Request;
  readonly match: Match;
  readonly names: Names;
}

/** A refused Exemption has an error of its own, and nothing else about its effect is worth saying. */
export function acceptedEntries({ deployed, cluster }: RuleContext): Entry[] {
  return deployed(readWrittenEntries).filter((entry) => isAccepted(cluster, entry));
}

export function isAccepted(cluster: Cluster, { exemption }: Entry): boolean {
  return cluster.deriveFor(standingOf, exemption).inForce !== false;
}

export function entriesWithFault({ written, cluster }: RuleContext, fault: PatternFault): Entry[] {
  return written(readWrittenEntries).filter((entry) => cluster.deriveFor(faultOf, entry) === fault);
}

export function aimsOf(cluster: Cluster, entry: Entry): Aim[] {
  return coverageOfException(cluster, entry).flatMap(aimOf);
}

/** Nothing for a workload whose namespace is a guess. */
export function aimOf(coverage: Coverage): Aim[] {
  const { workload } = coverage.simulation;
  const meeting = coverage.meetings.at(-1);
  if (!meeting || workload.namespaceAssumed) return [];
  const { request } = meeting.admission;
  return [{ ...coverage, workload, request, match: meeting.match, names: namesOf(request) }];
}

export function matchedAims(cluster: Cluster, entry: Entry): Aim[] {
  return aimsOf(cluster, entry).filter(({ matched }) => matched === true);
}

export function stepResult({ match }: Aim, field: 'namespace' | 'name'): boolean | undefined {
  const result = match.steps.find((step) => step.field === field)?.result;
  return typeof result === 'boolean' ? result : undefined;
}

/** A workload that the entry matches, but would not with the narrower pattern. */
export function victimOf(cluster: Cluster, entry: Entry, narrower: Regex): Aim | undefined {
  return matchedAims(cluster, entry).find(({ names }) => narrower.test(names.validate) === false);
}

export function nameNode(entry: Entry): Node {
  return entry.node.at('matcher', 'name');
}

export function quoted({ pattern }: Entry): string {
  return quote(display(pattern ?? ''));
}

export function setTo(at: Node, value: string): Fix {
  return { title: `Change to ${quote(value)}`, safe: false, edits: [{ op: 'set', at, value }] };
}

/** The advice and the fix that make the entry match exactly these workloads. */
export function retarget(
  cluster: Cluster,
  entry: Entry,
  aims: readonly Aim[],
): { advice: string; fixes: Fix[] } {
  const patterns = aims.map(({ workload }) => narrowestPattern(workload, cluster.settings));
  if (patterns.length === 0 || patterns.length > 3 || patterns.includes(undefined)) {
    return { advice: 'Start with ^ and the workload\'s name, as in "^agent-.*".', fixes: [] };
  }
  const pattern = unique(patterns).join('|');
  return { advice: `Use ${quote(pattern)}.`, fixes: [setTo(nameNode(entry), pattern)] };
}

export function relatedTo(...aims: readonly (Aim | undefined)[]): Report['related'] {
  return aims.flatMap((aim) =>
    aim ? [{ at: aim.workload.node.at('metadata', 'name'), message: describeResource(aim.workload) }] : [],
  );
}

export function policiesIn(violations: readonly Violation[]): string {
  return listOf(unique(violations.map(({ policy }) => policy)));
}
