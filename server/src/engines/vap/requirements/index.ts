import { readsNamespaceObject } from '../../../cel-policy/namespace-reads';
import { toJson } from '../../../model/value';
import { commonViolatingExamples } from '../../../analysis/requirements/examples';
import type { EnforcingRule, Exemption } from '../../../analysis/requirements/requirement';
import type { RequirementSource } from '../../../analysis/requirements/source';
import { celConditionSets, validationMeanings } from '../../../cel-policy/condition-formulas';
import { allOf, anyOf, FALSE, fromTruth, negate, opaque, TRUE } from '../../../expr/sets/formula';
import { sameText } from '../../../expr/shape';
import { groupBy } from '../../../model/collections';
import { display } from '../../../model/unknown';
import { fingerprint } from '../../../scope/formula/texts';
import type { Side } from '../../../scope/side';
import { formulaOf } from '../../../scope/to-formula';
import { boundPolicies, type Bound } from '../read/in-force';
import { ignoresErrors, type Policy } from '../read/policies';

export const vapRequirements: RequirementSource = {
  audits: (cluster) => cluster.derive(boundPolicies).some(({ binding }) => binding.denies !== true),
  requirements(side) {
    const parts = side.cluster.derive(boundPolicies).flatMap((bound) => enforcedBy(bound, side));
    return [...groupBy(parts, ({ body }) => body)].map(([body, alike]) => ({
      key: `vap ${body}`,
      given: TRUE,
      unknownReason: alike[0].unknownReason,
      enforcingRules: alike.map(({ enforcingRule }) => enforcingRule),
      violatingExamples: (model) => commonViolatingExamples(model),
    }));
  },
  indirectEffectOf: (object, cluster) =>
    cluster.derive(boundPolicies).some(({ policy, binding }) => {
      if (object.kind === 'Namespace' && readsNamespaceObject(JSON.stringify(toJson(policy?.spec.value))))
        return true;
      const [type, ref] = [policy?.spec.at('paramKind'), binding.spec.at('paramRef')];
      return (
        ref.isSet &&
        type?.at('kind').value === object.kind &&
        sameText(ref.at('name').text ?? object.name, object.name) !== false
      );
    })
      ? 'is read by a policy'
      : undefined,
};

/** One thing that a binding enforces. Those with one `body` forbid the same. */
interface Enforced {
  readonly body: string;
  readonly enforcingRule: EnforcingRule;
  readonly unknownReason?: string;
}

function enforcedBy({ policy, binding, isNamed }: Bound, side: Side): Enforced[] {
  const name = display(policy?.name ?? binding.policyName);
  const subject = { title: `${binding.kind} ${display(binding.name)}`, node: binding.node };
  const unmatched: Exemption[] = [
    { subject, part: 'matchResources', holds: negate(formulaOf(binding.match.scope, side)) },
    { subject, part: 'policyName', holds: negate(fromTruth(isNamed, `a template names ${name}`)) },
    ...(policy ? policyExemptions(policy, side) : []),
  ];
  const reporting = {
    subject,
    part: 'validationActions',
    holds: negate(fromTruth(side.cluster.settings.enforce === true || binding.denies, 'the binding denies')),
  };
  const enforced = (body: string, exemptions: readonly Exemption[], unknownReason?: string): Enforced => ({
    body,
    unknownReason,
    enforcingRule: {
      id: subject.title,
      title: name,
      subject,
      exemptions,
      raises: ({ engine, policy: raiser, rule }) =>
        engine === 'vap' && raiser === name && rule === display(binding.name),
    },
  });
  if (!policy)
    return [
      enforced(
        `absent ${name}`,
        [...unmatched, reporting],
        `ValidatingAdmissionPolicy ${name} is not in the files`,
      ),
    ];

  const [type, ref] = [policy.spec.at('paramKind'), binding.spec.at('paramRef')];
  const params = type.isSet && ref.isSet ? fingerprint([type.value ?? null, ref.value ?? null]) : '';
  // These can end in an error, which denies under every action.
  const fallible = [
    ...validationMeanings({ ...policy.body, validations: policy.body.annotations }),
    ...(params ? ['params'] : []),
  ];
  return [
    ...validationMeanings(policy.body).map((meaning) =>
      enforced(`${meaning} ${params}`, [...unmatched, reporting]),
    ),
    ...(ignoresErrors(policy) === true ? [] : fallible).map((meaning) =>
      enforced(
        `error ${meaning} ${params}`,
        unmatched,
        'it depends on whether an audit annotation or the paramRef ends in an error',
      ),
    ),
  ];
}

function policyExemptions(policy: Policy, side: Side): Exemption[] {
  const subject = { title: `${policy.kind} ${display(policy.name)}`, node: policy.node };
  const { holds, fails } = celConditionSets(policy.body.conditions, side, undefined, true);
  const isLenient = fromTruth(ignoresErrors(policy), 'failurePolicy is Ignore');
  const isExact = policy.spec.at('matchConstraints', 'matchPolicy').value === 'Exact';
  return [
    { subject, part: 'matchConstraints', holds: negate(formulaOf(policy.match.scope, side)) },
    {
      subject,
      part: 'matchPolicy',
      holds: isExact ? opaque('other version', 'the request is for another version of the resource') : FALSE,
    },
    { subject, part: 'matchConditions', holds: negate(anyOf(holds, fails)) },
    {
      subject,
      part: 'failurePolicy',
      holds: allOf(isLenient, anyOf(fails, opaque('vap error', 'an expression ends in an error'))),
    },
  ];
}
