import { bullets, code, md, paragraphs, type Markdown } from '../../../../features/markdown';
import { isAt, type Completion, type CursorContext } from '../../../../features/provider';
import { unique } from '../../../../model/collections';
import type { Node } from '../../../../model/node';
import { display } from '../../../../model/unknown';
import { listOf } from '../../../../model/wording';
import { catalogEntry, ruleNamesOf } from '../../read/catalog';
import { findLegacyPolicy } from '../../read/in-force/lookup';
import { ruleNameFor } from '../../read/legacy/autogen';
import { matchesAny, readLegacyExceptions, type Target } from '../../read/legacy/exceptions';
import { readLegacyPolicies } from '../../read/legacy/policies';
import type { LegacyRule } from '../../read/legacy/rule';
import { catalogCompletions } from '../catalog';

function targetAt({ root, node }: CursorContext): Target | undefined {
  return root.read(readLegacyExceptions)[0]?.targets.find((target) => target.node.contains(node));
}

export function completePolicy(context: CursorContext): Completion[] {
  const isAtPolicy = isAt(context, 'policyName');
  const target = isAtPolicy || isAt(context, 'ruleNames', '*') ? targetAt(context) : undefined;
  if (!target) return [];
  const { cluster } = context;
  if (isAtPolicy) {
    return [
      ...cluster.collect(readLegacyPolicies).map(({ key, kind }) => ({ label: display(key), detail: kind })),
      ...catalogCompletions(cluster),
    ];
  }
  const policy = findLegacyPolicy(cluster, target.policyName.text);
  if (policy)
    return policy.rules.map((rule) => ({ label: display(rule.name), detail: `checks ${kindsOf(rule)}` }));
  const entry = catalogEntry(target.policyName.string);
  return (entry && cluster.settings.kyverno.catalog !== 'off' ? ruleNamesOf(entry) : []).flatMap((rule) =>
    ['Pod', 'Deployment', 'CronJob'].map((kind) => ({
      label: display(ruleNameFor(rule, kind)),
      detail: `checks ${kind}`,
    })),
  );
}

function kindsOf({ match }: LegacyRule): string {
  return listOf(unique(match.filters.flatMap(({ kinds }) => kinds.map(display)))) || 'any kind';
}

/** On a policy's name all of its rules, and on a rule's name or pattern those that it matches. */
function rulesAt(context: CursorContext): readonly LegacyRule[] {
  const rules = findLegacyPolicy(context.cluster, targetAt(context)?.policyName.text)?.rules ?? [];
  if (isAt(context, 'policyName')) return rules;
  return isAt(context, 'ruleNames', '*')
    ? rules.filter(({ name }) => matchesAny([context.node], name) === true)
    : [];
}

export function describePolicyAt(context: CursorContext): Markdown | undefined {
  const policy = findLegacyPolicy(context.cluster, targetAt(context)?.policyName.text);
  const rules = context.part === 'value' ? rulesAt(context) : [];
  if (!policy || rules.length === 0) return undefined;
  const assumed = policy.node.doc.origin === 'assumed' ? ', assumed from the kyverno-policies chart' : '';
  return paragraphs(
    md`**${policy.kind} ${display(policy.key)}**${assumed}`,
    policy.node.at('metadata', 'annotations', 'policies.kyverno.io/description').string,
    bullets(rules.map((rule) => md`${code(display(rule.name))} checks ${kindsOf(rule)}${profileOf(rule)}.`)),
  );
}

function profileOf({ node }: LegacyRule): string {
  const level = node.at('validate', 'podSecurity', 'level').string;
  return level ? ` by the ${level} profile` : '';
}

export function policyDefinitions(context: CursorContext): Node[] {
  if (!isAt(context, 'policyName'))
    return unique(rulesAt(context).map(({ node }) => node)).map((node) => node.at('name'));
  const policy = findLegacyPolicy(context.cluster, targetAt(context)?.policyName.text);
  return policy ? [policy.node.at('metadata', 'name')] : [];
}
