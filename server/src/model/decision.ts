import type { Exception } from './exception';
import type { Node } from './node';
import type { EngineId } from './settings';
import type { Path, Value } from './value';

export type Verdict = 'admitted' | 'denied' | 'unknown';

export interface Violation {
  readonly engine: EngineId;
  readonly policy: string;
  /** The name that the engine prints: `autogen-…` for a controller. */
  readonly rule?: string;
  /** A Pod Security Standards control, by Kyverno's `controlName`. */
  readonly control?: string;
  /** A Pod Security check id. */
  readonly check?: string;
  readonly container?: string;
  /** Pod-shaped, with `[*]` for positions, as `restrictedField` spells it. */
  readonly field?: string;
  readonly value?: Value;
  /** The field in the request's object; `placeOf` leads to the manifest. */
  readonly path?: Path;
  /** `unknown` only when it could deny the request. What can never deny is `audited`. */
  readonly status: 'blocked' | 'waived' | 'audited' | 'unknown';
  /** An audited violation that may not be one. It is shown as unknown, and leaves the verdict alone. */
  readonly isUndecided?: boolean;
  /** It arises before the engine looks at exceptions, so none can waive it. */
  readonly precedesExceptions?: boolean;
  readonly waivedBy: readonly Exception[];
  /** What is wrong, or why the status is unknown. */
  readonly reason: string;
  /** The rule or label that demands it. */
  readonly source?: Node;
}

/** Where and why an object fails a check. */
export type Failure = Pick<Violation, 'container' | 'field' | 'value' | 'path' | 'reason'>;

/** What the engine's own report would say of one rule. */
export interface RuleResult {
  readonly policy: string;
  readonly rule?: string;
  readonly result: 'pass' | 'fail' | 'skip' | 'error' | 'unknown';
}

/** Something that let a request through, changed it, or failed to. */
export interface TraceStep {
  readonly engine: EngineId;
  readonly gate: 'webhook' | 'filter' | 'sender' | 'policy-exclude' | 'exception' | 'mutation';
  /** A full sentence. */
  readonly text: string;
  readonly source?: Node;
  /** For a mutation, the field that it wrote. */
  readonly path?: Path;
}

/** One engine's answer to one request. */
export interface Decision {
  readonly violations: readonly Violation[];
  readonly results: readonly RuleResult[];
  readonly trace: readonly TraceStep[];
}

export const NO_DECISION: Decision = { violations: [], results: [], trace: [] };

export function joinDecisions(parts: readonly Decision[]): Decision {
  const joined = { violations: [] as Violation[], results: [] as RuleResult[], trace: [] as TraceStep[] };
  for (const { violations, results, trace } of parts) {
    for (const violation of violations) joined.violations.push(violation);
    for (const result of results) joined.results.push(result);
    for (const step of trace) joined.trace.push(step);
  }
  return joined;
}

export function verdictOf(violations: readonly Violation[]): Verdict {
  if (violations.some(({ status }) => status === 'blocked')) return 'denied';
  return violations.some(({ status }) => status === 'unknown') ? 'unknown' : 'admitted';
}

/** Something that a verdict takes for granted. */
export interface Assumption {
  /** A full sentence. */
  readonly text: string;
  /** The configuration key or flag that changes it. */
  readonly setting?: string;
}

export function shownStatus({ status, isUndecided }: Violation): Violation['status'] {
  return isUndecided ? 'unknown' : status;
}
