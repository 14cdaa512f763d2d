import type { Cluster } from '../../../model/cluster';
import type { Violation } from '../../../model/decision';
import { firstUnknown, isList } from '../../../model/value';
import { changesBetween, type Change } from '../evaluate/mutation/changes';
import { fieldAt, inPod, overlaps } from '../evaluate/mutation/fields';

import type { Example } from './examples';
import type { Claim } from './ownership';
import { partyOf, preparing, runOn, runTrials, validateOn } from './trial';
import { readersOf, type Validator } from './validators';

/** A validation denies what a mutation wrote. */
interface Refusal {
  readonly validator: Validator;
  readonly violation: Violation;
  readonly change: Change;
  readonly example: Example;
}

/** A pair of policies that one of the `earlier` clusters holds has been tried there. */
export function refusalOfWrite(
  cluster: Cluster,
  claim: Claim,
  earlier: readonly Cluster[],
): Refusal | undefined {
  const isNew = ({ root }: Validator): boolean =>
    !earlier.some((each) => each.among([claim.root, root]).length === 2);
  const trials = readersOf(cluster, claim.field)
    .filter(isNew)
    .map((validator) => ({
      parties: [partyOf(claim), validator],
      vary: preparing([claim]),
      evaluate: (example: Example) => evaluate(example, claim, validator),
    }));
  const [first] = runTrials(cluster, trials);
  return first;
}

function evaluate(example: Example, claim: Claim, validator: Validator): Refusal | false | undefined {
  const { request, roots, isWritten } = example;
  const { object, effects } = runOn({ ...example, cluster: example.alone() }, roots[0]);
  const changes = changesBetween(request.object, object).filter(({ field }) =>
    overlaps(inPod(field), inPod(claim.field)),
  );
  if (effects.some(({ unknownReason }) => unknownReason)) return isWritten ? undefined : false;
  if (changes.length === 0) return undefined;
  const after = validateOn(example, object);
  const failed = after.violations.filter(
    ({ status, policy, rule }) =>
      status === 'blocked' &&
      after.results.some((each) => each.result === 'fail' && each.policy === policy && each.rule === rule),
  );
  const before = failed.length > 0 ? validateOn(example).violations : [];
  for (const violation of failed) {
    const { policy, rule, check, container, path } = violation;
    const isNew = !before.some(
      (old) =>
        old.policy === policy && old.rule === rule && old.check === check && old.container === container,
    );
    const place = path && fieldAt(object, path);
    const change = changes.find(({ field, after: value }) => {
      if (!place || !overlaps(place, field)) return !place && isNew;
      // What is made from a made-up object, or added to a list that was at fault already, proves nothing.
      return (
        isNew ||
        (place.length >= field.length && !firstUnknown(claim.value) && !isList(value) && value !== undefined)
      );
    });
    if (change) return { validator, violation, change, example };
  }
  return isWritten || !after.results.some(({ result }) => result === 'pass' || result === 'fail')
    ? undefined
    : false;
}
