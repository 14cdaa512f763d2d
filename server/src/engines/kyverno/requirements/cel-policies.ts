import type { Exemption, Subject } from '../../../analysis/requirements/requirement';
import { celConditionSets } from '../../../cel-policy/condition-formulas';
import { listScope, withoutNames } from '../../../cel-policy/constraints';
import {
  allOf,
  anyOf,
  either,
  FALSE,
  fromTruth,
  is,
  negate,
  opaque,
  TRUE,
  type Formula,
} from '../../../expr/sets/formula';
import { POD_OWNERS } from '../../../kubernetes/requests/kinds';
import { KIND, NAMESPACE, SUBRESOURCE } from '../../../scope/formula/fields';
import type { Outcomes } from '../../../scope/formula/operands';
import { withSpelling } from '../../../scope/formula/texts';
import { REQUEST } from '../../../scope/request-fields';
import type { Side } from '../../../scope/side';
import { formulaOf } from '../../../scope/to-formula';
import { generatesFor } from '../evaluate/cel/constraints';
import { isGenerated } from '../evaluate/cel/generated-policy';
import { hasWebhookConditions, ignoresErrors, selectorRivals } from '../evaluate/cel/webhook';
import type { CelPolicy } from '../read/cel/policies';
import { installationOf, kyvernoHas } from '../read/installation';
import { selectorTermScope } from '../read/installation/filter-scopes';
import { admissionOff, failingOpen, isOneOf } from './actions';

/** What lets a request past a `policies.kyverno.io` policy, exceptions aside. */
export function policyExemptions(policy: CelPolicy, subject: Subject, side: Side): Exemption[] {
  const { spec } = policy;
  const generated = generatedKinds(policy, side);
  const { holds, fails } = conditionSetsOf(policy, generated, side);
  const actions = spec.at('validationActions').items();
  const denies =
    actions.length === 0 || side.cluster.settings.enforce === true
      ? TRUE
      : anyOf(...actions.map((action) => isOneOf(action, 'Deny')));
  return [
    { subject, part: 'matchConstraints', holds: negate(constrainedSet(policy, generated, side)) },
    { subject, part: 'failurePolicy', holds: failingOpen(spec, side) },
    ...selectorRivals(policy, side.cluster).map((rival) => ({
      subject: { title: `${rival.kind} ${rival.key}`, node: rival.node },
      part: 'selector, which the shared webhook may take',
      holds: allOf(
        negate(formulaOf(rival.constraints.selected, side)),
        opaque(`last ${rival.key}`, `${rival.key} is the last on the shared webhook`),
      ),
    })),
    {
      subject,
      part: 'matchConditions',
      holds: negate(anyOf(holds, ignoresErrors(policy, side.cluster) ? FALSE : fails)),
    },
    {
      subject,
      part: 'actions',
      holds: anyOf(negate(denies), admissionOff(spec.at('evaluation', 'admission', 'enabled'), side)),
    },
  ];
}

function generatedKinds(policy: CelPolicy, { cluster }: Side): Formula {
  return anyOf(
    ...POD_OWNERS.map((type) =>
      allOf(is(KIND, type.kind), fromTruth(generatesFor(policy, type, cluster), 'autogen is on')),
    ),
  );
}

/** The requests for which `applicability` is true. */
function constrainedSet(
  policy: CelPolicy,
  controllers: Formula,
  side: Side,
  of: 'policy' | 'webhook' = 'policy',
): Formula {
  const constraints = policy.spec.at('matchConstraints');
  if (!constraints.isSet || policy.spec.at('evaluation', 'mode').value === 'JSON') return FALSE;
  const { included, excluded, selected } = policy.constraints;
  const generated = allOf(
    controllers,
    is(SUBRESOURCE, ''),
    formulaOf(listScope(constraints.at('resourceRules', 0, 'operations'), REQUEST.operation), side),
  );
  return allOf(
    anyOf(
      of === 'webhook'
        ? formulaOf(withoutNames(included), side)
        : allOf(formulaOf(included, side), negate(formulaOf(excluded, side))),
      generated,
    ),
    policy.namespace === undefined || side.cluster.settings.asWritten
      ? TRUE
      : withSpelling(policy.namespace, side, NAMESPACE, (text) => is(NAMESPACE, text)),
    formulaOf(selected, side),
  );
}

function conditionSetsOf(policy: CelPolicy, generated: Formula, side: Side): Outcomes {
  const { conditions } = policy.bodies.get();
  const isInApiServer = hasWebhookConditions(policy, side.cluster);
  const plain = celConditionSets(conditions, side, undefined, isInApiServer);
  if (conditions.length === 0 || generated === FALSE) return plain;
  // A CronJob's template lies deeper, and means the same.
  const rewrite = {
    podPath: ['spec', 'template'],
    keepsNamespace: kyvernoHas(side.cluster, 'celAutogenKeepsNamespacePath'),
  };
  const aimed = celConditionSets(conditions, side, policy.bodies.get(rewrite).conditions, isInApiServer);
  return {
    holds: either(generated, aimed.holds, plain.holds),
    fails: either(generated, aimed.fails, plain.fails),
  };
}

/** The requests that the API server denies, since a condition on the policy's webhook ends in an error. */
export function failingWebhookSet(policy: CelPolicy, side: Side): Formula {
  const { cluster } = side;
  if (
    !hasWebhookConditions(policy, cluster) ||
    ignoresErrors(policy, cluster) ||
    cluster.deriveFor(isGenerated, policy) === true
  )
    return FALSE;
  const generated = generatedKinds(policy, side);
  return allOf(
    conditionSetsOf(policy, generated, side).fails,
    constrainedSet(policy, generated, side, 'webhook'),
    negate(admissionOff(policy.spec.at('evaluation', 'admission', 'enabled'), side)),
    ...installationOf(cluster).selectorTerms.map(({ value }) => formulaOf(selectorTermScope(value), side)),
  );
}
