import { expect, it } from 'vitest';
import { isEqual } from '../../../../server/src/analysis/migration';
import { planMigration } from '../../../../server/src/engines/kyverno/migrate';
import { exception, policy, standard } from '../../../analysis/diff/support';
import { ROOT, snapshotOf } from '../../../support/workspace';
import { yamlOf } from '../../../support/yaml';

it('keeps an entry for an unset field from excusing every value of it', () => {
  const entry = {
    controlName: 'Running as Non-root',
    images: ['web:1'],
    restrictedField: 'spec.containers[*].securityContext.runAsNonRoot',
    values: [''],
  };
  const exceptions = [{ policyName: 'psa', ruleNames: ['check', 'autogen-check'] }];
  const text = yamlOf(
    policy(standard('restricted')),
    exception({ kinds: ['*'], namespaces: ['shop'] }, { exceptions, podSecurity: [entry] }),
  );
  const plan = planMigration(snapshotOf({ 'all.yaml': text }), [`${ROOT}/all.yaml`]);
  expect(JSON.stringify(plan.exceptions[0].writes)).toContain('runAsNonRoot |  | web:1');
  expect(plan.comparisons.map(isEqual)).toEqual([true]);
});
