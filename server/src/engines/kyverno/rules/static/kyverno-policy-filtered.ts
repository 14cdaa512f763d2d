import type { Cluster } from '../../../../model/cluster';
import { display } from '../../../../model/unknown';
import type { Report, Rule } from '../../../../rules/rule';
import { isWhole } from '../../../../rules/whole';
import { isGenerated } from '../../evaluate/cel/generated-policy';
import { canDeny } from '../../evaluate/cel/validate';
import { isMutatingPolicy } from '../../evaluate/mutation/writers';
import { readCelPolicies, type CelPolicy } from '../../read/cel/policies';
import { refusalOf } from '../../read/in-force';
import { targetOf } from '../../read/installation/bypass';
import { showsInstallation } from '../../read/installation/sources';
import { parseKindSelector } from '../../read/kinds';
import { isValidating, readLegacyPolicies, type LegacyPolicy } from '../../read/legacy/policies';
import type { LegacyRule } from '../../read/legacy/rule';
import { mayEnforce } from '../../static/enforcement';
import { filterDropping, matchedByPolicy, matchedByRule, type Matched } from '../../static/filtered';

export const policyFiltered: Rule = {
  id: 'kyverno-policy-filtered',
  severity: 'warning',
  summary: "Kyverno's resourceFilters drop every request that a rule matches",
  *check({ written, cluster }) {
    const isInForce = ({ node }: LegacyPolicy | CelPolicy): boolean =>
      isWhole(node) && !refusalOf(node, cluster);
    for (const policy of written(readLegacyPolicies).filter(isInForce))
      for (const rule of policy.rules.filter((each) => needsAdmission(policy, each)))
        yield* reportOn(matchedByRule(policy, rule), `rule ${display(rule.name)}`, cluster);
    for (const policy of written(readCelPolicies).filter(isInForce))
      if (needsWebhook(policy, cluster))
        yield* reportOn(matchedByPolicy(policy, cluster), `policy ${policy.key}`, cluster);
  },
};

/** A background scan ignores the filters, so a rule that only reports loses little. */
function needsAdmission(policy: LegacyPolicy, rule: LegacyRule): boolean {
  if (rule.generatedFor) return false;
  if (isValidating(rule)) return mayEnforce(policy, rule) || policy.spec.at('background').value === false;
  return rule.type === 'mutate' && !rule.node.at('mutate', 'targets').isSet;
}

/** The API server enforces a generated policy itself, and knows nothing of the filters. */
function needsWebhook(policy: CelPolicy, cluster: Cluster): boolean {
  if (policy.spec.at('evaluation', 'admission', 'enabled').value === false) return false;
  if (isMutatingPolicy(policy)) return !policy.spec.at('autogen', 'mutatingAdmissionPolicy').isSet;
  return (
    (policy.isValidating || policy.verifiesImages) &&
    cluster.deriveFor(isGenerated, policy) === false &&
    (canDeny(policy, cluster) === true ||
      policy.spec.at('evaluation', 'background', 'enabled').value === false)
  );
}

function reportOn(matched: readonly Matched[], subject: string, cluster: Cluster): Report[] {
  const [first] = matched;
  const filter = first && filterDropping(first, cluster);
  // A list such as [Deployment, ReplicaSet] still does its work.
  if (!filter || !matched.every((each) => filterDropping(each, cluster))) return [];
  const { at, type, namespace } = first;
  const isByKind = filter.value[1] === '*';
  const isNamesake =
    isByKind &&
    type?.group.includes('.') === true &&
    parseKindSelector(display(filter.value[0])).group === '*';
  const kinds = at.parent?.step === 'resources' ? `all ${at.string}` : `every ${at.string}`;
  const what = isByKind ? kinds : `${kinds} in ${namespace?.string}`;
  const isShown = cluster.derive(showsInstallation);
  const source = targetOf(filter);
  return [
    {
      at: isByKind ? at : (namespace ?? at),
      severity: isShown ? undefined : 'info',
      message: `Kyverno's ${filter.isDefault ? 'default ' : ''}filter ${filter.text} ${isNamesake ? 'names no API group, so it also drops' : 'drops'} ${what}, and ${subject} never runs on a request${isShown ? '' : ', unless the filter is taken out'}. ${filter.isDefault ? "List the filter under config.resourceFiltersExclude in Kyverno's chart." : 'Remove the filter, or narrow it.'}`,
      related: source ? [{ at: source, message: 'The filter' }] : [],
    },
  ];
}
