import type { Entry } from '../../engines/uds/exemptions';
import { includesNames } from '../../engines/uds/faults';
import { indexEntries } from '../../engines/uds/matching';
import { standingOf } from '../../engines/uds/refusals';
import type { Cluster } from '../../model/cluster';
import { display } from '../../model/unknown';
import type { Rule } from '../rule';
import { acceptedEntries, nameNode } from './entries';
import { quoted } from './wording';

export const shadowedEntry: Rule = {
  id: 'uds-shadowed-entry',
  severity: 'warning',
  summary: 'An entry that another one makes redundant',
  *check(context) {
    const { cluster } = context;
    for (const entry of acceptedEntries(context)) {
      if (typeof entry.target !== 'string' || entry.policies.length === 0) continue;
      const others = cluster.derive(indexEntries).candidates(entry.target, entry.matcher?.prefix ?? '');
      const wider = others.find(
        (other, position) =>
          other !== entry &&
          covers(cluster, other, entry) &&
          // Of two equal entries the first stays.
          (position < others.indexOf(entry) || !covers(cluster, entry, other)),
      );
      if (!wider) continue;
      const isOnly = entry.exemption.entries.length === 1;
      yield {
        at: nameNode(entry),
        // Another file may be deployed apart from this one.
        severity: wider.node.file.path === entry.node.file.path ? 'warning' : 'info',
        message: `${quoted(wider)} in Exemption ${display(wider.name)} already lifts the same policies for all these names, so this entry changes nothing. Remove it, or narrow the other.`,
        related: [{ at: wider.node, message: 'The wider entry' }],
        fixes: isOnly
          ? []
          : [{ title: 'Remove this entry', safe: false, edits: [{ op: 'remove', at: entry.node }] }],
      };
    }
  },
};

function covers(cluster: Cluster, outer: Entry, inner: Entry): boolean {
  return (
    outer.target === inner.target &&
    outer.node.doc.origin !== 'template' &&
    inner.policies.every((policy) => typeof policy === 'string' && outer.policies.includes(policy)) &&
    cluster.deriveFor(standingOf, outer.exemption).inForce === true &&
    includesNames(outer, inner)
  );
}
