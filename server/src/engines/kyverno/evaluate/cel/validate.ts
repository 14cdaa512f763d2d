import { isExemptFromPolicies, testMatchConditions } from '../../../../cel-policy/api-server';
import { expressionsOf } from '../../../../cel-policy/body';
import { uncertain, type FailedValidation } from '../../../../cel-policy/validations';
import { mentions } from '../../../../expr/cel/program';
import { isError } from '../../../../expr/cel/values';
import type { Cluster } from '../../../../model/cluster';
import { unique } from '../../../../model/collections';
import {
  joinDecisions,
  NO_DECISION,
  type Decision,
  type TraceStep,
  type Violation,
} from '../../../../model/decision';
import { and, not, some, type Truth } from '../../../../model/truth';
import { display, isUnknown } from '../../../../model/unknown';
import { clauseOf } from '../../../../model/wording';
import type { Request, Workload } from '../../../../model/workload';
import { isBroken } from '../../read/cel/exceptions';
import { celPolicies, type CelPolicy } from '../../read/cel/policies';
import { admissionFlag } from '../../read/installation';
import { rejectionsOf } from '../../read/validation';
import { passesWebhookSelectors } from '../admission-filters';
import { applicability, mayApplyTo, policiesForKind } from './constraints';
import { exceptionMatchesOf, exceptionsOf, type ExceptionMatch } from './exception-matches';
import { generatedResponse, isGenerated, whyGenerationMayFail } from './generated-policy';
import { isCleared, rule, type EvaluationContext, type RuleResponse } from './rule-response';
import { hasWebhookConditions, ignoresErrors, passesSharedSelectors } from './webhook';

/** Past this many combinations of uncertain exceptions, the result is unknown. */
const MOST_COMBINATIONS = 32;

function validatingPolicies(cluster: Cluster): CelPolicy[] {
  return celPolicies(cluster).filter(
    ({ isValidating, verifiesImages, node }) =>
      (isValidating || verifiesImages) && rejectionsOf(node, cluster).length === 0,
  );
}

export function evaluates(workload: Workload, cluster: Cluster): boolean {
  return mayApplyTo(workload, validatingPolicies, cluster);
}

/** The answers of the policies that Kyverno's webhooks evaluate. */
export function validate(request: Request, cluster: Cluster): Decision {
  const policies = policiesForKind(request, validatingPolicies, cluster).filter(
    (policy) => cluster.deriveFor(isGenerated, policy) !== true,
  );
  return joinDecisions(policies.flatMap((policy) => decide(policy, request, cluster) ?? []));
}

/** What the API server does before Kyverno is asked: it enforces generated policies, and tests each webhook's conditions. */
export function validateInApiServer(request: Request, cluster: Cluster): Decision {
  return joinDecisions(
    policiesForKind(request, policiesInApiServer, cluster).flatMap(
      (policy) =>
        (cluster.deriveFor(isGenerated, policy) === true
          ? decide(policy, request, cluster)
          : failingConditions(policy, request, cluster)) ?? [],
    ),
  );
}

function policiesInApiServer(cluster: Cluster): CelPolicy[] {
  return celPolicies(cluster)
    .filter((policy) => !policy.kind.includes('Deleting') && rejectionsOf(policy.node, cluster).length === 0)
    .filter(
      (policy) => cluster.deriveFor(isGenerated, policy) === true || hasWebhookConditions(policy, cluster),
    );
}

/** An error there denies under `failurePolicy: Fail`. Kyverno is never called, so neither Audit nor an exception helps. */
function failingConditions(policy: CelPolicy, request: Request, cluster: Cluster): Decision | undefined {
  const isOff = policy.spec.at('evaluation', 'admission', 'enabled').value === false;
  // A GeneratingPolicy's webhook always has failurePolicy: Ignore.
  if (isOff || ignoresErrors(policy, cluster) || policy.kind.includes('Generating')) return undefined;
  const { applies, rewrite } = applicability(policy, request, cluster, 'webhook');
  if (applies === false) return undefined;
  const { conditions } = policy.bodies.get(rewrite);
  const result = testMatchConditions(conditions, request, cluster);
  if (!isError(result)) return undefined;
  const failurePolicy = policy.spec.at('failurePolicy').value;
  const denies = and(
    applies,
    passesWebhookSelectors(request, cluster),
    !isUnknown(failurePolicy) || failurePolicy,
    not(admissionFlag(cluster, 'forceFailurePolicyIgnore')),
  );
  if (denies === false) return undefined;
  const hint = conditions.some(({ program }) => mentions(program, 'namespaceObject'))
    ? ', where namespaceObject has no value'
    : '';
  const reason = `A match condition of the policy fails in the API server${hint}: ${result.message}`;
  return {
    violations: [
      {
        engine: 'kyverno',
        policy: policy.key,
        source: policy.spec.at('matchConditions'),
        precedesExceptions: true,
        waivedBy: [],
        ...(denies === true
          ? { status: 'blocked', reason: `${reason}.` }
          : { status: 'unknown', reason: `${reason}, but ${denies.reason}` }),
      },
    ],
    results: [{ policy: policy.key, result: denies === true ? 'error' : 'unknown' }],
    trace: [],
  };
}

export function decide(policy: CelPolicy, request: Request, cluster: Cluster): Decision | undefined {
  const { applies, rewrite } = applicability(policy, request, cluster);
  if (applies === false) return undefined;
  const context = { policy, request, cluster, body: policy.bodies.get(rewrite) };
  const generated = cluster.deriveFor(isGenerated, policy);
  if (generated === true && isExemptFromPolicies(request)) return undefined;
  if (generated !== true && hasWebhookConditions(policy, cluster)) {
    const sent = testMatchConditions(context.body.conditions, request, cluster);
    if (isError(sent)) return undefined;
    if (sent === false) return { ...NO_DECISION, results: [{ policy: policy.key, result: 'skip' }] };
  }
  const exceptionMatches = generated === true ? [] : exceptionMatchesOf(policy, request, cluster);
  const response = generated === true ? generatedResponse(context) : settle(context, exceptionMatches);
  const denies = and(applies, canDeny(policy, cluster));
  const isSent =
    generated === true || response.violations.length === 0 || passesSharedSelectors(policy, request, cluster);
  const hole = [denies, response.result === 'error' && policy.spec.at('failurePolicy').value].find(isUnknown);
  const unsettled =
    generated === true
      ? cluster.deriveFor(whyGenerationMayFail, policy)
      : isUnknown(generated)
        ? generated
        : undefined;
  const unknownReason = cluster.deriveFor(compileUnknownReason, policy) ?? (hole ?? unsettled)?.reason;
  const violation = (
    { container, field, value, path, reason, source }: FailedValidation,
    status: Violation['status'],
  ): Violation => ({
    engine: 'kyverno',
    policy: policy.key,
    container,
    field,
    value,
    path,
    reason,
    source,
    status,
    waivedBy: [],
  });
  const standing = [...response.violations, ...(unsettled ? response.waived : [])].map(
    (failed): Violation => {
      if (denies === false)
        return {
          ...violation(failed, 'audited'),
          isUndecided: failed.result === 'unknown' || isUnknown(applies),
        };
      if (unknownReason !== undefined) return violation({ ...failed, reason: unknownReason }, 'unknown');
      if (isUnknown(isSent))
        return violation(
          { ...failed, reason: `${clauseOf(failed.reason)}, but ${isSent.reason}` },
          'unknown',
        );
      return violation(failed, failed.result === 'unknown' ? 'unknown' : 'blocked');
    },
  );
  return {
    violations: [
      ...standing,
      ...(unsettled ? [] : response.waived).map((failed) => ({
        ...violation(failed, 'waived'),
        waivedBy: failed.by,
      })),
    ],
    results: [{ policy: policy.key, result: unknownReason === undefined ? response.result : 'unknown' }],
    trace: [
      ...exceptionMatches.map((exceptionMatch) => traceOf(exceptionMatch, policy, response)),
      ...unique(generated === true ? response.waived.flatMap(({ by }) => by) : []).map(
        ({ name, node }): TraceStep => ({
          engine: 'kyverno',
          gate: 'exception',
          source: node,
          text: `Exception ${display(name)} skips policy ${policy.key}: in its generated ValidatingAdmissionPolicy, one true condition is enough.`,
        }),
      ),
    ],
  };
}

/** With admission off, the policy only reports in the background. */
export function canDeny({ spec }: CelPolicy, cluster: Cluster): Truth {
  const actions = spec.at('validationActions').texts();
  const enabled = cluster.settings.asWritten || spec.at('evaluation', 'admission', 'enabled').value;
  return and(
    isUnknown(enabled) ? enabled : enabled !== false,
    cluster.settings.enforce === true ||
      actions.length === 0 ||
      some(actions, (action) => (isUnknown(action) ? action : action === 'Deny')),
  );
}

function compileUnknownReason(cluster: Cluster, policy: CelPolicy): string | undefined {
  if (expressionsOf(policy.bodies.get()).some(isBroken))
    return `policy ${policy.key} does not compile, so Kyverno refuses it`;
  const { broken } = cluster.deriveFor(exceptionsOf, policy);
  return (
    broken &&
    `exception ${display(broken.name)} does not compile, so Kyverno keeps an older form of the policy, or none`
  );
}

/** Tries each way that the uncertain exceptions can turn out. The verdict stands only if all agree. */
function settle(context: EvaluationContext, exceptionMatches: readonly ExceptionMatch[]): RuleResponse {
  let ways: ExceptionMatch[][] = [[]];
  // Full exceptions that may match all have the same effect, so one stands for them all.
  const [, ...repeats] = exceptionMatches.filter(
    ({ exception, possible }) => exception.isFull === true && possible.length === 2 && possible[1] === true,
  );
  for (const exceptionMatch of exceptionMatches.filter((each) => !repeats.includes(each))) {
    const results =
      ways.length * exceptionMatch.possible.length > MOST_COMBINATIONS ? [] : exceptionMatch.possible;
    ways = ways.flatMap((way) => results.map((result) => [...way, { ...exceptionMatch, result }]));
  }
  const responses = ways.map((way) => rule(context, way));
  const [least = rule(context, [])] = responses;
  const undecided = exceptionMatches.find(({ result }) => isUnknown(result));
  if (!undecided || !isUnknown(undecided.result)) return least;
  const agree = (test: (response: RuleResponse) => boolean): boolean =>
    responses.length > 0 && responses.every(test);
  if (agree(({ violations }) => violations.length === 0)) return least;
  const [unknownReason, source] = [undecided.result, undecided.exception.spec.at('matchConditions')];
  const reason = `${unknownReason.reason}, for exception ${display(undecided.exception.name)}`;
  if (agree(({ result }) => result === 'fail' || result === 'error')) {
    const mayBeWaived = (failed: FailedValidation): boolean =>
      responses.some((response) => response.result === 'fail' && isCleared(failed, response));
    if (least.violations.every(mayBeWaived)) return least;
    return {
      ...least,
      violations: least.violations.map((failed) =>
        mayBeWaived(failed) ? uncertain(failed, unknownReason, source, reason) : failed,
      ),
    };
  }
  const violations: readonly FailedValidation[] =
    least.violations.length > 0 ? least.violations : [{ result: 'unknown', reason, source }];
  return {
    result: 'unknown',
    waived: [],
    violations: violations.map((failed) => uncertain(failed, unknownReason, source, reason)),
  };
}

function traceOf(
  { exception, result }: ExceptionMatch,
  policy: CelPolicy,
  response: RuleResponse,
): TraceStep {
  const name = `Exception ${display(exception.name)}`;
  const matched =
    exception.isFull !== true && !policy.verifiesImages
      ? `${name} hands its images and values to policy ${policy.key}.`
      : response.violations.length === 0
        ? `${name} skips policy ${policy.key}.`
        : `${name} matches, but another exception keeps it from skipping policy ${policy.key}.`;
  const text =
    typeof result === 'boolean'
      ? matched
      : isUnknown(result)
        ? `${name} may match: ${result.reason}.`
        : `${name} fails: ${result.message}.`;
  return { engine: 'kyverno', gate: 'exception', text, source: exception.node };
}
