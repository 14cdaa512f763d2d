import { subjectOf } from '../../analysis/coverage';
import { isEvaluated, simulate } from '../../analysis/simulate';
import type { Need } from '../../analysis/suggest/need';
import { WRITERS } from '../../analysis/suggest/writer';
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
      const byEngine = [...groupBy(blocked, ({ violation }) => violation.engine).values()];
      const engines = listOf(byEngine.map(([{ violation }]) => engineOf(violation).title));
      const remedies = byEngine.flatMap(
        (needs) => WRITERS.of(needs[0].violation).remedy?.(needs, cluster) ?? [],
      );
      const denied = first.request.owner
        ? `the ${first.request.kind}s of ${describeResource(workload)}`
        : describeResource(workload);
      const places = blocked.flatMap(({ request, violation: { path, reason } }) =>
        path ? [{ at: placeOf(request, path), message: reason }] : [],
      );
      const advice =
        remedies.length === byEngine.length
          ? `${remedies.map(({ text }) => text).join(' ')} Change the workload, or run "carveout suggest" for the narrowest exception.`
          : 'Change the workload, or leave it out of the policy.';
      const name = workload.node.at('metadata', 'name');
      yield {
        at: name.isSet ? name : workload.node.at('kind'),
        severity: isCertain(blocked, workload, cluster) ? undefined : 'info',
        message: `${engines} would deny ${denied}: ${faults(blocked.map(({ violation }) => violation))}. ${advice}`,
        related: [
          ...uniqueBy(places, ({ at }) => at.path.join()).slice(0, MOST_SHOWN),
          ...remedies.flatMap(({ related = [] }) => related),
        ],
        fixes: remedies.flatMap(({ fixes = [] }) => fixes),
      };
    }
  },
};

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
