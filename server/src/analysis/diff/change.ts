import type { Sample } from '../requirements/sample';
import type { Verdict } from '../../model/decision';
import type { Node } from '../../model/node';
import type { Unread } from '../../model/unit';
import type { Workload } from '../../model/workload';

export type Direction = 'widened' | 'narrowed' | 'mixed' | 'same' | 'unknown';

/** Whether some request gets a new verdict in one direction. */
export type Movement = 'yes' | 'maybe' | 'no';

/** A request that one side denies and the other admits. */
export interface Example extends Sample {
  /** A noun phrase: `Pod shop/agent with hostPID true`. */
  readonly request: string;
  /** The rule that denies it. */
  readonly rule: string;
  /** The simulation denies it on one side and admits it on the other. */
  readonly verified: boolean;
  /** What denies it, or its Pods, on both sides. */
  readonly stillDeniedBy: readonly string[];
  /** What is so of it, where that is no new verdict. */
  readonly effect: string | undefined;
}

/** What has become of one exception, policy or setting. */
export interface Change {
  readonly subject: string;
  readonly opens: Movement;
  readonly closes: Movement;
  readonly summary: string;
  /** In the later side, unless it is gone. */
  readonly node: Node | undefined;
  /** A request that it newly lets in. */
  readonly example: Example | undefined;
  /** The titles of the rules that it certainly lets more past. */
  readonly lifted?: readonly string[];
  /** What it opens is under a policy that only audits, so nothing is newly admitted yet. */
  readonly isAuditOnly?: boolean;
  /** Set where the files hold several clusters. */
  readonly clusters: readonly string[];
}

export interface WorkloadChange {
  readonly workload: Workload;
  readonly before: Verdict;
  readonly after: Verdict;
}

export interface Diff {
  readonly changes: readonly Change[];
  readonly workloads: readonly WorkloadChange[];
  readonly assumptions: readonly string[];
  /** Of the later side, changed or not. */
  readonly unread: readonly Unread[];
}

/** A proved widening outranks any unknown. A proved narrowing outranks only an unknown that goes the same way. */
export function directionOf(...changes: readonly Pick<Change, 'opens' | 'closes'>[]): Direction {
  const [opens, closes] = (['opens', 'closes'] as const).map((way) =>
    (['yes', 'maybe'] as const).find((movement) => changes.some((change) => change[way] === movement)),
  );
  if (opens === 'yes' && closes === 'maybe') return 'widened';
  if (opens === 'maybe' || closes === 'maybe') return 'unknown';
  if (opens && closes) return 'mixed';
  return opens ? 'widened' : closes ? 'narrowed' : 'same';
}

export function unknownChange(subject: string, summary: string, node?: Node): Change {
  return { subject, summary, opens: 'maybe', closes: 'maybe', node, example: undefined, clusters: [] };
}
