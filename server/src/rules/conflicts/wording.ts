import { targetOf } from '../../engines/kyverno/conflicts/write';
import { policyTitle, type Claim } from '../../engines/kyverno/conflicts/ownership';
import { showValue } from '../../engines/kyverno/mutation/trace';
import type { Value } from '../../model/value';
import type { Report } from '../rule';

export function shown(value: Value | undefined): string {
  return value === undefined ? 'unset' : showValue(value);
}

export function linkTo(claim: Claim): NonNullable<Report['related']>[number] {
  return { at: targetOf(claim, claim.name), message: `${policyTitle(claim.root)} writes it here.` };
}
