import { NO_DECISION } from '../../../model/decision';
import type { Engine } from '../../engine';
import type { Outcome, RuleInput } from '../outcome';

/** Runs a legacy rule's `validate.cel` with its `celPreconditions`. */
export function checkCelRule({ rule }: RuleInput): Outcome {
  return rule.isSet
    ? { result: 'unknown', reason: 'Carveout cannot evaluate this rule' }
    : { result: 'skip' };
}

/** ValidatingPolicies and their exceptions. The Kyverno engine applies the gates before it asks. */
export const celFamily: Pick<Engine, 'readExceptions' | 'judges' | 'validate' | 'examine' | 'reach'> = {
  readExceptions: () => [],
  judges: () => false,
  validate: () => NO_DECISION,
  examine: () => ({ relevant: false, matched: false, near: false, steps: [], policies: [], containers: [] }),
  reach: () => '',
};
