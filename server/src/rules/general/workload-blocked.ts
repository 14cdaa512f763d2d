import { subjectOf } from '../../analysis/coverage';
import { isEvaluated, simulate } from '../../analysis/simulate';
import type { Need } from '../../analysis/suggest/need';
import { policyOf } from '../../analysis/suggest/needs';
import { WRITERS, type Remedy } from '../../analysis/suggest/writer';
import { readWorkloads } from '../../kubernetes/requests/workloads';
import type { Cluster } from '../../model/cluster';
import { groupBy, unique, uniqueBy } from '../../model/collections';
import type { Violation } from '../../model/decision';
import { describeResource } from '../../model/resource';
import { Unknown } from '../../model/unknown';
import { listOf } from '../../model/wording';
import { placeOf, type Workload } from '../../model/workload';
import { engineOf, isPolicyPresent } from '../../plugin/engines';
import type { Rule } from '../rule';

const MOST_SHOWN = 4;
const ANY_NAMESPACE = new Unknown('the manifest names no namespace');

export const workloadBlocked: Rule = {
  id: 'workload-blocked',
  severity: 'warning',
  summary: 'A workload that a policy denies.',
  *check({ deployed, cluster }) {
    for (const workload of deployed(readWorkloads).filter((each) => isEvaluated(cluster, each))) {
      const blocked = blockedIn(cluster, workload);
      const [first] = blocked;
      if (!first) continue;
      const engines = listOf(unique(blocked.map(({ violation }) => engineOf(violation).title)));
      const { advice, remedies } = adviceOn(blocked, cluster);
      const denied = first.request.owner
        ? `the ${first.request.kind}s of ${describeResource(workload)}`
        : describeResource(workload);
      const written = workload.node.at('metadata', 'name');
      const name = written.isSet ? written : workload.node.at('kind');
      // An error in a policy has no place in the workload.
      const places = blocked.map(({ request, violation: { path, reason, source } }) => ({
        at: path ? placeOf(request, path) : source?.file.text ? source : name,
        message: reason,
      }));
      yield {
        at: name,
        severity: isCertain(blocked, workload, cluster) ? undefined : 'info',
        message: `${engines} would deny ${denied}: ${faults(blocked.map(({ violation }) => violation))}. ${advice}`,
        related: [
          ...uniqueBy(places, ({ at }) => `${at.file.path} ${at.path.join()}`).slice(0, MOST_SHOWN),
          ...remedies.flatMap(({ related = [] }) => related),
        ],
        fixes: remedies.flatMap(({ fixes = [] }) => fixes),
      };
    }
  },
};

/** An exception is advised only for what one can lift. */
function adviceOn(blocked: readonly Need[], cluster: Cluster): { advice: string; remedies: Remedy[] } {
  const whyUnwaivable = (need: Need): string | undefined =>
    WRITERS.of(need.violation).whyUnwaivable?.(need, cluster);
  const waivable = blocked.filter((need) => whyUnwaivable(need) === undefined);
  const remedies = [...groupBy(waivable, ({ violation }) => violation.engine).values()].flatMap(
    (needs) => WRITERS.of(needs[0].violation).remedy?.(needs, cluster) ?? [],
  );
  const unwaivable = uniqueBy(
    blocked.filter((need) => !waivable.includes(need)),
    policyOf,
  ).flatMap((need) => whyUnwaivable(need) ?? []);
  const sentences =
    unwaivable.length > 0
      ? [...unwaivable.slice(0, MOST_SHOWN), 'Or change the workload.']
      : [
          ...remedies.map(({ text }) => text),
          'Change the workload, or run "carveout suggest" for the narrowest exception.',
        ];
  return { advice: sentences.join(' '), remedies };
}

function blockedIn(cluster: Cluster, workload: Workload): Need[] {
  return simulate(cluster, workload).admissions.flatMap(({ request, violations }) =>
    violations
      .filter(({ status }) => status === 'blocked')
      .map((violation) => ({ request, violation, filtered: false })),
  );
}

/** The denial rests neither on an assumed policy nor on a guessed namespace. */
function isCertain(blocked: readonly Need[], workload: Workload, cluster: Cluster): boolean {
  const anywhere = workload.namespaceAssumed
    ? blockedIn(cluster, { ...workload, namespace: ANY_NAMESPACE, namespaceAssumed: false })
    : blocked;
  return anywhere.some(({ violation }) => isPolicyPresent(violation, cluster));
}

/** `Capabilities in nginx and redis; Host Namespaces` */
function faults(violations: readonly Violation[]): string {
  const described = [...groupBy(violations, subjectOf)].map(([subject, group]) => {
    const containers = unique(group.flatMap(({ container }) => container ?? []));
    return containers.length > 0 ? `${subject} in ${listOf(containers, 'and', MOST_SHOWN)}` : subject;
  });
  const more = described.length - MOST_SHOWN;
  return [...described.slice(0, MOST_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}
