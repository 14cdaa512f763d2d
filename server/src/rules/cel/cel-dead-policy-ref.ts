import { readCelExceptions } from '../../engines/kyverno/cel/exceptions';
import { deadRef } from '../../engines/kyverno/cel/references';
import { listOf, quote } from '../../model/wording';
import type { Rule } from '../rule';

const CAUSES = {
  kind: 'is not the kind of the policy',
  wildcard: 'is compared exactly and takes no wildcard',
  prefixed: 'holds a namespace, and a reference takes the bare name',
  misspelt: 'is no policy in this workspace',
};

export const deadPolicyRef: Rule = {
  id: 'cel-dead-policy-ref',
  severity: 'warning',
  summary: 'An entry of policyRefs cannot match the policy that is meant',
  *check({ written, cluster }) {
    for (const ref of written(readCelExceptions).flatMap(({ refs }) => refs)) {
      const dead = deadRef(ref, cluster);
      if (!dead || dead.type === 'legacy-policy') continue;
      const { type, meant } = dead;
      const at = ref.node.at(type === 'kind' ? 'kind' : 'name');
      const next =
        type === 'wildcard' && meant.length !== 1
          ? 'Write one entry for each policy.'
          : `Did you mean ${listOf(meant.map(quote), 'or', 3)}?`;
      yield {
        at,
        // The policy may well exist elsewhere under exactly this name.
        severity: type === 'misspelt' ? 'info' : undefined,
        message: `${quote(at.string ?? '')} ${CAUSES[type]}, so this entry ${type === 'misspelt' ? 'may lift' : 'lifts'} nothing. ${next}`,
        fixes: meant
          .slice(0, 3)
          .map((value) => ({ title: `Change to ${value}`, safe: false, edits: [{ op: 'set', at, value }] })),
      };
    }
  },
};
