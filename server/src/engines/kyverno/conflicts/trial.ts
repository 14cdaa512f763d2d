import type { Cluster } from '../../../model/cluster';
import type { Decision } from '../../../model/decision';
import type { Node } from '../../../model/node';
import type { Value } from '../../../model/value';
import { podOwner } from '../../../kubernetes/requests/kinds';
import { celFamily } from '../evaluate/cel';
import { admissionFilters } from '../evaluate/admission-filters';
import { validateLegacy } from '../evaluate/legacy/validate';
import { mutatorsFor } from '../evaluate/mutation';
import { runInOrder, type Sequence } from '../evaluate/mutation/order';
import { examplesFor, type Example, type Party, type Variation } from './examples';
import type { Claim } from './ownership';
import { preparedFor } from './sample';

/** A policy that has met this many others is not tried against more, so that a library of policies stays quick to check. */
const MOST_TRIALS = 12;
const MOST_EXAMPLES = 12;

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

export function runOn({ request, cluster }: Example, policy: Node | undefined): Sequence {
  return cluster.remembered(policy, request.object, () =>
    runInOrder(
      mutatorsFor(request, cluster).filter(({ root }) => root === policy),
      request,
      cluster,
    ),
  );
}

/** The validations alone: a trial has run the mutation itself. */
export function validateOn(
  { request, cluster }: Example,
  object = request.object,
): Pick<Decision, 'violations' | 'results'> {
  return cluster.remembered(validateOn, object, () => {
    const evaluated = { ...request, object };
    const parts =
      admissionFilters(evaluated, cluster).evaluated === true
        ? [...validateLegacy(evaluated, cluster), celFamily.validate(evaluated, cluster)]
        : [];
    return {
      violations: parts.flatMap(({ violations }) => violations),
      results: parts.flatMap(({ results }) => results),
    };
  });
}

interface Trial<T> {
  readonly parties: readonly Party[];
  readonly vary?: Variation;
  /** How many workloads of the workspace to try. */
  readonly mostWritten?: number;
  /** False: the example put the two to the test and they get along, so that no more are needed. */
  evaluate(example: Example): T | false | undefined;
}

/** What the first telling example of each trial shows. Trials without any example cost next to nothing, and do not count. */
export function* runTrials<T>(cluster: Cluster, trials: Iterable<Trial<T>>): Generator<T> {
  let held = 0;
  for (const trial of trials) {
    let examples = 0;
    for (const example of examplesFor(cluster, trial.parties, trial.vary, trial.mostWritten)) {
      if (++examples > MOST_EXAMPLES) break;
      const found = trial.evaluate(example);
      if (found === undefined) continue;
      if (found !== false) yield found;
      break;
    }
    if (examples > 0 && ++held >= MOST_TRIALS) return;
  }
}
