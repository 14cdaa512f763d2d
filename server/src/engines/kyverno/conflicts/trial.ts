import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import type { Value } from '../../../model/value';
import { podOwner } from '../../requests/kinds';
import { mutatorsFor } from '../mutation';
import { runInOrder, type Sequence } from '../mutation/order';
import { examplesFor, type Example, type Party, type Variation } from './examples';
import type { Claim } from './ownership';
import { preparedFor } from './sample';

/** A policy that has met this many others is not tried against more, so that a library of policies stays quick to check. */
const MOST_TRIALS = 12;

export function partyOf({ root, node }: Claim): Party {
  return { root, within: node };
}

export function preparing(claims: readonly Claim[]): Variation {
  return (object, { kind, group }) => [
    claims.reduce<Value>(
      (result, claim) => preparedFor(result, podOwner(kind, group)?.podPath, claim),
      object,
    ),
    object,
  ];
}

export function runOn({ request, cluster }: Example, ...roots: readonly (Node | undefined)[]): Sequence {
  const mutators = mutatorsFor(request, cluster);
  return runInOrder(
    roots.flatMap((wanted) => mutators.filter(({ root }) => root === wanted)),
    request,
    cluster,
  );
}

export interface Trial<T> {
  readonly parties: readonly Party[];
  readonly vary?: Variation;
  judge(example: Example): T | undefined;
}

/** What the first telling example of each trial shows. Trials without any example cost next to nothing, and do not count. */
export function* runTrials<T>(cluster: Cluster, trials: Iterable<Trial<T>>): Generator<T> {
  let held = 0;
  for (const trial of trials) {
    let hasExample = false;
    for (const example of examplesFor(cluster, trial.parties, trial.vary)) {
      hasExample = true;
      const found = trial.judge(example);
      if (found === undefined) continue;
      yield found;
      break;
    }
    if (hasExample && ++held >= MOST_TRIALS) return;
  }
}
