import type { Cluster } from '../../../model/cluster';
import { firstUnknown, type Value } from '../../../model/value';
import { changesBetween, isSame, type Change } from '../evaluate/mutation/changes';
import { inPod, overlaps, type Field } from '../evaluate/mutation/fields';
import type { Sequence } from '../evaluate/mutation/order';
import type { Example } from './examples';
import { rivalsOf, type Claim } from './ownership';
import { partyOf, preparing, runOn, runTrials } from './trial';

export interface Clash {
  /**
   * `order`: the order of the two decides the value. `overruled`: they differ, but one always prevails.
   * `unsure`: a value comes from outside the files.
   */
  readonly type: 'order' | 'overruled' | 'unsure' | 'equal';
  readonly rival: Claim;
  readonly field: Field;
  /** What this policy and the rival make of the field; for `order`, what is left when each runs last. */
  readonly values: readonly [Value | undefined, Value | undefined];
  readonly example: Example;
}

const BY_WEIGHT: readonly Clash['type'][] = ['order', 'overruled', 'unsure', 'equal'];

/** The gravest clash of a write with one of another policy. Each is shown by running both on an example. */
export function clashOf(cluster: Cluster, claim: Claim): Clash | undefined {
  const rivals = rivalsOf(cluster, claim);
  const agrees = ({ value }: Claim): boolean => !firstUnknown(value) && isSame(value, claim.value);
  const trials = [...rivals.filter((rival) => !agrees(rival)), ...rivals.filter(agrees)].map((rival) => ({
    parties: [partyOf(claim), partyOf(rival)],
    vary: preparing([claim, rival]),
    evaluate: (example: Example) => evaluate(example, claim, rival),
  }));
  const found: Clash[] = [];
  for (const clash of runTrials(cluster, trials)) {
    if (clash.type === 'order') return clash;
    found.push(clash);
    if (agrees(clash.rival)) break;
  }
  return found.sort((a, b) => BY_WEIGHT.indexOf(a.type) - BY_WEIGHT.indexOf(b.type))[0];
}

function evaluate(example: Example, claim: Claim, rival: Claim): Clash | false | undefined {
  const [mine, theirs] = example.roots;
  const own = runOn(example, mine);
  if (own.effects.length === 0) return undefined;
  const other = runOn(example, theirs);
  if (other.effects.length === 0) return undefined;
  const getAlong = example.isWritten ? undefined : false;
  if ([...own.effects, ...other.effects].some(({ unknownReason }) => unknownReason)) return getAlong;
  const following = ({ object }: Sequence): Example => ({
    ...example,
    request: { ...example.request, object },
  });
  const [mineLast, theirsLast] = [runOn(following(other), mine), runOn(following(own), theirs)];
  if ([...mineLast.effects, ...theirsLast.effects].some(({ unknownReason }) => unknownReason))
    return undefined;
  const isShared = ({ field }: Change): boolean =>
    [claim, rival].every((write) => overlaps(inPod(write.field), inPod(field)));
  const clash = (
    type: Clash['type'],
    field: Field,
    ...values: [Value | undefined, Value | undefined]
  ): Clash | undefined => {
    const hole = firstUnknown(values.map((value) => value ?? null));
    return hole?.cause === 'template'
      ? undefined
      : { type: hole && hole.cause !== 'generated' ? 'unsure' : type, rival, field, values, example };
  };
  const differing = changesBetween(mineLast.object, theirsLast.object).find(isShared);
  if (differing) return clash('order', differing.field, differing.before, differing.after);

  const changeOf = ({ object }: Sequence): Change[] =>
    changesBetween(example.request.object, object).filter(isShared);
  for (const { field, after } of changeOf(own)) {
    const match = changeOf(other).find(
      (change) => change.field.length === field.length && overlaps(change.field, field),
    );
    // Two policies that each add to a list do not contend for it.
    if (match && (!Array.isArray(after) || isSame(after, match.after)))
      return clash(isSame(after, match.after) ? 'equal' : 'overruled', field, after, match.after);
  }
  return [own, other].every(({ object }) => !isSame(object, example.request.object)) ? getAlong : undefined;
}
