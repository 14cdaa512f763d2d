import { HELM_HOOK } from '../../kubernetes/install-order';
import { readWorkloads } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import type { Exception } from '../../model/exception';
import { describeResource } from '../../model/resource';
import { listOf } from '../../model/wording';
import type { Workload } from '../../model/workload';
import { engineOf } from '../../plugin/engines';
import { coverageOfException, coverageOfPair } from '../coverage';
import { isEvaluated, simulate } from '../simulate';
import type { Job } from './draft';
import { WRITERS } from './writer';

const MOST_NAMED = 5;

/** What else an exception makes possible, and what it still needs. `trial` holds it. */
export function notesOn(exception: Exception, trial: Cluster, job: Job): string[] {
  const { containers } = coverageOfPair(trial, exception, job.workload);
  const spare = containers.flatMap(({ container, covered, needed }) =>
    covered === true && !needed && container ? container.name : [],
  );
  const others = coverageOfException(trial, exception)
    .filter(({ waived }) => waived.length > 0)
    .map(({ simulation }) => simulation.workload);
  const own = WRITERS.of(exception).notes?.(exception, job);
  return [
    own?.reach ?? engineOf(exception).reach(exception, trial),
    ...(own?.effects ?? []),
    ...(spare.length > 0
      ? [
          `Exempt without need, since the engine cannot tell containers apart here: ${listOf(spare, 'and', MOST_NAMED)}.`,
        ]
      : []),
    ...alsoFor(others, job, 'It also waives something for'),
    ...placeNotes(exception, trial, job),
    ...orderNotes(exception, job),
    ...(own?.assumptions ?? []),
  ];
}

export function alsoFor(workloads: readonly Workload[], { workload }: Job, lead: string): string[] {
  const names = unique(workloads.map(describeResource)).filter((name) => name !== describeResource(workload));
  return names.length > 0 ? [`${lead} ${listOf(names, 'and', MOST_NAMED)}.`] : [];
}

function placeNotes(exception: Exception, trial: Cluster, { cluster, home, records }: Job): string[] {
  const { required, keys } = home.settings.annotations;
  const missing = required.filter((field) => !records[field]).map((field) => keys[field]);
  const guards = exception.node
    .read(readWorkloads)
    .filter((object) => cluster === home && isEvaluated(trial, object))
    .flatMap((object) => simulate(trial, object).violations.filter(({ status }) => status === 'blocked'));

  return [
    ...(missing.length > 0 ? [`Still to add, as the configuration requires: ${listOf(missing)}.`] : []),
    ...guards.map(({ policy, reason }) => `Policy ${policy} would deny this exception itself: ${reason}`),
  ];
}

/** A controller tries its Pods again, but an installer gives up on an object that is denied. */
function orderNotes({ engine }: Exception, { cluster, workload }: Job): string[] {
  const [own] = simulate(cluster, workload).admissions;
  if (!own?.violations.some((each) => each.engine === engine && each.status === 'blocked')) return [];
  const { unit } = workload.node.doc;
  if (unit?.installer === 'helm')
    return [
      `Helm creates workloads before custom resources, so this must be installed before the chart, or be a hook of it (${HELM_HOOK}: pre-install,pre-upgrade).`,
    ];
  return unit?.source === 'flux' && !unit.installer
    ? [
        `Flux tries all objects of a Kustomization before it applies any, so this belongs in one that ${unit.title} lists under dependsOn.`,
      ]
    : [];
}
