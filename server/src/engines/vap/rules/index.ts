import { namesLeftOut, onlyLeavesOut, reachesAllNamespaces } from '../../../cel-policy/open-names';
import { closest } from '../../../expr/spelling';
import { display } from '../../../model/unknown';
import { listOf, quote } from '../../../model/wording';
import { changeTo } from '../../../rules/change-to';
import type { Rule } from '../../../rules/rule';
import { isWhole } from '../../../rules/whole';
import { boundPolicies } from '../read/in-force';
import { isPolicyOrBinding, readBindings, readPolicies } from '../read/policies';
import { readRefusals } from '../read/refusals';

const refused: Rule = {
  id: 'vap-refused',
  severity: 'error',
  summary: 'The API server refuses a ValidatingAdmissionPolicy or its binding',
  check: ({ written }) =>
    written(readRefusals)
      .filter(({ node }) => isWhole(node))
      .map(({ node, span, reason }) => ({
        at:
          span && node.string !== undefined
            ? { file: node.file, span: node.doc.spanInString(node.path, span.start, span.end) }
            : node,
        message: `${reason}, so the API server refuses this object and nothing enforces it.`,
      })),
};

const misspeltPolicy: Rule = {
  id: 'vap-misspelt-policy',
  severity: 'warning',
  summary: 'A binding nearly names a ValidatingAdmissionPolicy that nothing binds',
  *check({ deployed, cluster }) {
    const bindings = deployed(readBindings);
    const bound = bindings.length > 0 ? cluster.derive(boundPolicies) : [];
    for (const { binding, policy } of bound) {
      if (policy || !bindings.includes(binding) || typeof binding.policyName !== 'string') continue;
      const unbound = cluster
        .collect(readPolicies)
        .filter((each) => !bound.some((other) => other.policy === each));
      const meant = closest(
        binding.policyName,
        unbound.map(({ name }) => display(name)),
      );
      if (meant === undefined) continue;
      const at = binding.spec.at('policyName');
      yield {
        at,
        message: `No ValidatingAdmissionPolicy here is called ${quote(binding.policyName)}, and the API server ignores a binding whose policy is missing. Did you mean ${quote(meant)}, which nothing binds?`,
        fixes: [changeTo(at, meant)],
      };
    }
  },
};

const noNamespaceLimit: Rule = {
  id: 'vap-no-namespace-limit',
  severity: 'warning',
  summary: 'A name that a ValidatingAdmissionPolicy or its binding leaves out is free in every namespace',
  isAbout: isPolicyOrBinding,
  *check({ cluster }) {
    for (const { policy, binding } of cluster.derive(boundPolicies)) {
      if (!policy || !isWhole(policy.node) || !isWhole(binding.node)) continue;
      const [own, bound] = [policy.spec.at('matchConstraints'), binding.spec.at('matchResources')];
      const { conditions } = policy.body;
      if (!reachesAllNamespaces(own, conditions) || !onlyLeavesOut(bound.at('namespaceSelector'))) continue;

      for (const { at, names } of [...namesLeftOut(own, conditions), ...namesLeftOut(bound, [])]) {
        yield {
          at,
          severity: binding.denies === true ? undefined : 'info',
          message: `This has no namespace limit, so any object named ${listOf(names, 'or', 3)} skips ${display(policy.name)}, whoever creates it and in any namespace. Test the name together with request.namespace, in one of the policy's matchConditions.`,
        };
      }
    }
  },
};

export const vapRules: readonly Rule[] = [refused, misspeltPolicy, noNamespaceLimit];
