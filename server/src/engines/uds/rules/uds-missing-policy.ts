import { lists, type Entry } from '../read/exemptions';
import { mayBeLiftedBeside } from '../static/overlaps';
import { isPolicy } from '../read/policies';
import type { Cluster } from '../../../model/cluster';
import { unique, uniqueBy } from '../../../model/collections';
import { describeResource } from '../../../model/resource';
import { listOf } from '../../../model/wording';
import type { Report, Rule } from '../../../rules/rule';
import { matchedAims } from './aims';
import { acceptedEntries } from './entries';
import { policiesIn, relatedTo } from './wording';

export const missingPolicy: Rule = {
  id: 'uds-missing-policy',
  severity: 'warning',
  summary: 'An entry that lacks a policy which its workload also breaks',
  *check(context) {
    const { cluster } = context;
    for (const entry of acceptedEntries(context)) {
      const aims = matchedAims(cluster, entry);
      // A workload that merely falls under the pattern is not this entry's to admit.
      const served = aims.filter(({ waived }) => waived.length > 0);
      for (const aim of served.length > 0 || aims.length > 1 ? served : aims) {
        const blocked = aim.simulation.violations.filter(
          ({ engine, status }) => engine === 'uds' && status === 'blocked',
        );
        const missing = blocked.filter(({ policy }) => isPolicy(policy) && lists(entry, policy) === false);
        const reasons = uniqueBy(missing, ({ policy }) => policy).map(
          ({ container, reason }) =>
            `${container === undefined ? '' : `in container ${container}, `}${reason}`,
        );
        if (reasons.length === 0) continue;
        const message = `${describeResource(aim.workload)} is still denied by ${policiesIn(missing)}: ${reasons.join('; ')}. Change the workload, or list ${reasons.length > 1 ? 'those' : 'that'} too.`;
        yield {
          ...adding(entry, unique(missing.map(({ policy }) => policy))),
          message,
          related: relatedTo(aim),
        };
      }
      if (aims.length === 0 && lacksVolumeTypes(cluster, entry)) {
        const message =
          'RestrictHostPathWrite alone admits nothing, because RestrictVolumeTypes still denies every hostPath volume. List both.';
        yield { ...adding(entry, ['RestrictVolumeTypes']), message };
      }
    }
  },
};

function adding(entry: Entry, values: readonly string[]): Omit<Report, 'message'> {
  const at = entry.node.at('policies');
  return {
    at,
    fixes: [{ title: `Add ${listOf(values)}`, safe: false, edits: [{ op: 'append', at, values }] }],
  };
}

function lacksVolumeTypes(cluster: Cluster, entry: Entry): boolean {
  return (
    lists(entry, 'RestrictHostPathWrite') === true &&
    !mayBeLiftedBeside(cluster, entry, 'RestrictVolumeTypes')
  );
}
