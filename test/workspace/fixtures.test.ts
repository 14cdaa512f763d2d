import { describe, expect, it } from 'vitest';
import { findingsOf } from '../support/check';
import { snapshotOf } from '../support/workspace';

const EXCEPTION = `apiVersion: kyverno.io/v2alpha1
kind: PolicyException
metadata: { name: web, namespace: shop }
spec:
  exceptions: [{ policyName: own, ruleNames: ['*'] }]
  match: { any: [{ resources: { kinds: [Pod] } }] }
`;

const severitiesOf = (files: Record<string, string>) =>
  findingsOf(snapshotOf(files)).map(({ rule, severity }) => `${severity} ${rule}`);

it("a resource that a policy's test keeps beside its own folder is a fixture", () => {
  const { files } = snapshotOf({
    'a/.kyverno-test/kyverno-test.yaml':
      'apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nresources: [../resources/ns.yaml]\n',
    'a/resources/ns.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n',
    'a/resources/other.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: { name: b }\n',
  });
  expect([...files.values()].map(({ role }) => role).slice(1)).toEqual(['fixture', 'manifest']);
});

describe('the findings on a fixture', () => {
  it.each(['tests/chainsaw/a', 'test/conformance/chainsaw/a', 'a/.chainsaw-test'])(
    'are infos in %s',
    (folder) => {
      expect(severitiesOf({ [`${folder}/bad.yaml`]: EXCEPTION })).toEqual([
        'info kyverno-api-version',
        'info kyverno-no-namespace-limit',
      ]);
    },
  );

  it.each(['clusters/test', 'apps/chainsaw'])('are not lowered in %s, which may be real', (folder) => {
    expect(severitiesOf({ [`${folder}/bad.yaml`]: EXCEPTION })).toContain('error kyverno-api-version');
  });

  it('are infos beside a Chainsaw suite, where the exception still counts', () => {
    const files = { 'test/cli/bad.yaml': EXCEPTION, 'test/chainsaw/a/empty.yaml': '' };
    expect(severitiesOf(files)).toContain('info kyverno-api-version');
    expect(snapshotOf(files).clusters[0].roots).toHaveLength(1);
  });

  it('are not lowered where a kustomization deploys it', () => {
    const files = {
      'tests/chainsaw/bad.yaml': EXCEPTION,
      'prod/kustomization.yaml': 'resources: [../tests/chainsaw/bad.yaml]\n',
    };
    expect(severitiesOf(files)).toContain('error kyverno-api-version');
  });

  it('keep their severity where the YAML is broken', () => {
    expect(severitiesOf({ 'tests/chainsaw/bad.yaml': `${EXCEPTION}  a: *b\n` })).toContain(
      'error yaml-syntax',
    );
  });
});
