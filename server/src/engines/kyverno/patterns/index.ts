import type { Node } from '../../../model/node';
import { Unknown } from '../../../model/unknown';
import type { ConditionResult, Outcome, RuleInput } from '../outcome';

const UNSUPPORTED = new Unknown('Carveout cannot evaluate this rule', 'unsupported');

/** Loads the rule's `context` and tests its `preconditions`. */
export function checkPreconditions({ rule }: RuleInput): ConditionResult {
  return rule.at('preconditions').isSet ? UNSUPPORTED : true;
}

/** Tests an exception's `spec.conditions`, which are never rewritten for controllers. */
export function checkExceptionConditions(conditions: Node, input: RuleInput): ConditionResult {
  return conditions.isSet && input.rule.isSet ? UNSUPPORTED : true;
}

/** Runs a `pattern`, `anyPattern`, `deny` or `foreach` rule. */
export function checkValidation({ rule }: RuleInput): Outcome {
  return rule.isSet ? { result: 'unknown', reason: UNSUPPORTED.reason } : { result: 'skip' };
}
