import { groupBy } from '../../../../model/collections';
import { describeResource } from '../../../../model/resource';
import { formatPath } from '../../../../model/value';
import { afterColon } from '../../../../model/wording';
import type { Rule } from '../../../../rules/rule';
import { causesOf, isCovered, isHalfCovered, missesOf, widenToMatch } from './misses';
import { acceptedExceptions, alsoOthers, knownCoverages, relatedWorkloads } from './subjects';

export const halfCovered: Rule = {
  id: 'kyverno-half-covered',
  severity: 'warning',
  summary: 'A controller is covered while its Pods are denied, or the reverse',
  *check(context) {
    const { cluster } = context;
    for (const exception of acceptedExceptions(context)) {
      const cases = knownCoverages(exception, cluster)
        .filter(isHalfCovered)
        .flatMap((coverage) => {
          const misses = missesOf(coverage);
          return misses.map((first) => ({ coverage, misses, first }));
        });
      for (const group of groupBy(
        cases,
        ({ first }) => `${formatPath(first.step.node.path)} ${causesOf(first, exception).at(-1)?.cause}`,
      ).values()) {
        const [{ coverage, misses, first }] = group;
        const workloads = group.map((item) => item.coverage.simulation.workload);
        const name = describeResource(coverage.simulation.workload);
        const covered = coverage.exceptionMatches.find(({ match }) => isCovered(match))?.admission.request;
        const effect = covered?.owner
          ? `The ${covered.kind}s of ${name} are covered, but ${first.request.owner ? `its ${first.request.kind}s are` : `the ${first.request.kind} itself is`} denied`
          : `${name} is covered, but its ${first.request.kind}s are denied`;
        const fixes = widenToMatch(misses);
        yield {
          at: first.step.node,
          message: `${effect} by ${first.blocked[0]?.rule}, so nothing starts: ${afterColon(first.step.text)} ${fixes[0]?.title ?? 'Make it match every request of the workload'}.${alsoOthers(workloads)}`,
          related: relatedWorkloads(workloads, 'is denied'),
          fixes,
          symptomOf: causesOf(first, exception),
          mistake: `${exception.node.span().start} ${name}`,
        };
      }
    }
  },
};
