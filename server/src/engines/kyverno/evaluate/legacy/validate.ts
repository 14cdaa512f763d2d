import type { Cluster } from '../../../../model/cluster';
import { unique } from '../../../../model/collections';
import {
  NO_DECISION,
  type Decision,
  type RuleResult,
  type TraceStep,
  type Violation,
} from '../../../../model/decision';
import { and, not, or, some, type Truth } from '../../../../model/truth';
import { display, isUnknown } from '../../../../model/unknown';
import { clauseOf } from '../../../../model/wording';
import type { Request } from '../../../../model/workload';
import { rulesForKind, type PolicyRules } from '../../read/in-force/lookup';
import { isValidating, type LegacyPolicy } from '../../read/legacy/policies';
import type { LegacyRule } from '../../read/legacy/rule';
import { hasListedImage } from '../images/verify-rule';
import { isEvaluationError, type RuleInput } from '../outcome';
import { checkPreconditions } from '../patterns';
import { failingLookup } from '../patterns/lookups';
import { errorDenies, failureDenies } from './actions';
import { applicabilityOf } from './applicability';
import { findFaults, outcomeFaults, type Fault, type Findings } from './faults';
import { matchingExceptions, waiversFor, type Waiver } from './waivers';
import { failsClosed, sendingTo } from './webhook';

interface EvaluationContext {
  readonly request: Request;
  readonly cluster: Cluster;
  readonly matching: readonly Waiver[];
}

/** The answers of every ClusterPolicy and Policy, one for each rule. */
export function validateLegacy(request: Request, cluster: Cluster): Decision[] {
  const candidates = rulesForKind(cluster, request);
  if (candidates.length === 0) return [];
  const context = { request, cluster, matching: matchingExceptions(request, cluster) };
  return candidates.flatMap((candidate) => [...evaluatePolicy(candidate, context)]);
}

function* evaluatePolicy({ policy, rules }: PolicyRules, context: EvaluationContext): Generator<Decision> {
  const { error } = sendingTo(policy, context.request, context.cluster);
  if (error !== undefined && failsClosed(policy, context.cluster) !== false)
    yield failingWebhook(policy, error);
  const stopsAtOne = policy.spec.at('applyRules').value === 'One';
  let stopped: Truth = false;
  for (const rule of rules.filter(isValidating)) {
    const { applies, excluded } = applicabilityOf(policy, rule, context.request, context.cluster);
    if (excluded) {
      const text = `The exclude of ${titleOf(policy, rule)} leaves this ${context.request.kind} out.`;
      yield {
        violations: [],
        results: [],
        trace: [{ engine: 'kyverno', gate: 'policy-exclude', source: rule.exclude.node, text }],
      };
    }
    const runs = and(applies, not(stopped));
    if (runs === false) continue;
    const { decision, counts } = evaluateRule(policy, rule, runs, context);
    yield decision;
    if (stopsAtOne) stopped = or(stopped, counts);
  }
}

/** Which requests the webhook is registered for cannot be told exactly, so this is no certain denial. */
function failingWebhook({ key, spec }: LegacyPolicy, error: string): Decision {
  const policy = display(key);
  const reason = `one of the policy's matchConditions fails (${error}), which denies a request that its webhook takes`;
  const source = spec.at('webhookConfiguration', 'matchConditions');
  return {
    violations: [{ engine: 'kyverno', policy, status: 'unknown', waivedBy: [], reason, source }],
    results: [{ policy, result: 'unknown' }],
    trace: [],
  };
}

/** `counts` tells whether the rule passed or failed, which is what `applyRules: One` waits for. */
function evaluateRule(
  policy: LegacyPolicy,
  rule: LegacyRule,
  inScope: Truth,
  context: EvaluationContext,
): { decision: Decision; counts: Truth } {
  const input: RuleInput = {
    rule: rule.node,
    autogenPath: rule.autogenPath,
    request: context.request,
    cluster: context.cluster,
  };
  const hasImages = rule.type !== 'verifyImages' || hasListedImage(input);
  if (hasImages === false) return { decision: NO_DECISION, counts: false };
  const preconditions = checkPreconditions(input);
  const stopsEarly = isEvaluationError(preconditions) || preconditions === false;
  const { waivers, trace } = stopsEarly
    ? { waivers: [], trace: [] }
    : waiversFor(policy, rule, context.matching, input);
  const findings = stopsEarly
    ? outcomeFaults(isEvaluationError(preconditions) ? preconditions : { result: 'skip' })
    : findFaults(rule, input, waivers);
  const runs = and(inScope, hasImages, stopsEarly || preconditions);
  const names = { policy: display(policy.key), rule: display(rule.name) };
  const denies = findings.faults.length > 0 && failureDenies(policy, rule, context);
  const violations = findings.faults.flatMap((fault): Violation[] => {
    const status = statusOf(fault, runs, fault.isError ? errorDenies(policy, rule, context) : denies);
    // What is waived and may not even be there tells nobody anything.
    if (status.status === 'waived' && fault.exists !== true && fault.detail.check) return [];
    return [
      {
        engine: 'kyverno',
        ...names,
        ...fault.detail,
        source: rule.node,
        waivedBy: fault.waivedBy,
        ...(stopsEarly && { precedesExceptions: true }),
        ...status,
      },
    ];
  });
  // An exception is looked at after the preconditions, and before the body.
  const reads = isUnknown(preconditions)
    ? ['preconditions']
    : rule.type === 'verifyImages' && findings.skipped !== true
      ? ['verifyImages']
      : [];
  const lookup = failingLookup(input, reads);
  if (
    lookup &&
    errorDenies(policy, rule, context) !== false &&
    !violations.some(({ status }) => status === 'unknown')
  )
    violations.push({
      engine: 'kyverno',
      ...names,
      source: rule.node,
      waivedBy: [],
      status: 'unknown',
      reason: lookup.reason,
    });
  const result = runs === true ? resultOf(findings) : 'unknown';
  return {
    decision: {
      violations,
      results: [{ ...names, result }],
      trace: [...trace, ...traceOf(titleOf(policy, rule), findings, waivers)],
    },
    counts:
      result === 'unknown'
        ? ([runs, findings.skipped].find(isUnknown) ?? unknownReasonOf(findings))
        : result === 'pass' || result === 'fail',
  };
}

function unknownReasonOf({ faults }: Findings): Truth {
  return faults.flatMap(({ exists, waived }) => [exists, waived]).find(isUnknown) ?? true;
}

function statusOf(
  fault: Fault,
  runs: Truth,
  denies: Truth,
): Pick<Violation, 'status' | 'reason' | 'isUndecided'> {
  const { reason } = fault.detail;
  if (fault.waived === true) return { status: 'waived', reason };
  if (denies === false)
    return { status: 'audited', reason, isUndecided: isUnknown(and(fault.exists, not(fault.waived), runs)) };
  if (isUnknown(fault.exists)) return { status: 'unknown', reason };
  const unknownReason = and(not(fault.waived), runs, denies);
  return isUnknown(unknownReason)
    ? { status: 'unknown', reason: `${clauseOf(reason)}, but ${unknownReason.reason}` }
    : { status: 'blocked', reason };
}

function resultOf({ faults, skipped }: Findings): RuleResult['result'] {
  if (skipped !== false) return skipped === true ? 'skip' : 'unknown';
  const left = faults.filter(({ excludedBy }) => !excludedBy);
  const fails = some(left, ({ exists, waived }) => and(exists, not(waived)));
  if (fails === true) return left.some(({ isError }) => isError) ? 'error' : 'fail';
  const needsException = some(left, ({ exists }) => exists);
  if (isUnknown(fails) || isUnknown(needsException)) return 'unknown';
  return needsException ? 'skip' : 'pass';
}

function traceOf(title: string, { faults }: Findings, waivers: readonly Waiver[]): TraceStep[] {
  const excludes = unique(faults.flatMap(({ excludedBy }) => excludedBy ?? [])).map((source): TraceStep => ({
    engine: 'kyverno',
    gate: 'policy-exclude',
    source,
    text: `${title} excludes ${display(source.at('controlName').text ?? '')} itself.`,
  }));
  const used = waivers.filter(
    ({ exception, applies }) =>
      applies !== true || faults.some(({ waivedBy }) => waivedBy.includes(exception)),
  );
  const exceptions = used.map(({ exception, applies }): TraceStep => ({
    engine: 'kyverno',
    gate: 'exception',
    source: exception.node,
    text: `PolicyException ${display(exception.name)} ${isUnknown(applies) ? `may apply to ${title}: ${applies.reason}` : `applies to ${title}`}.`,
  }));
  return [...excludes, ...exceptions];
}

function titleOf(policy: LegacyPolicy, rule: LegacyRule): string {
  return `${display(policy.key)}/${display(rule.name)}`;
}
