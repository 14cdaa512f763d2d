import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { carveout, folderWith } from '../support/cli';
import { AGENT, AGENT_EXCEPTION, POLICY } from '../support/samples';
import { yamlOf } from '../support/yaml';

const ofCase = (name: string, ...command: string[]) =>
  carveout(command, { cwd: join(__dirname, '../cases', name) }).stdout;
const checked = (files: Record<string, string>) => carveout(['check'], { cwd: folderWith(files) }).stdout;

describe('what is said of a case', () => {
  it.each([
    ['verdicts/generated-policy-conditions', 'simulate', 'Exception loader covers 1 of 1 container'],
    ['verdicts/native-policy', 'check', 'add to spec.matchResources of binding keep-off-host-network'],
    ['verdicts/newer-release', 'simulate', 'so it is evaluated as'],
    ['verdicts/webhook-condition-error', 'check', 'fails in the API server: no such key: tier'],
    ['deployed/hook-order', 'check', 'the rule wants false, and it is sent before'],
  ])('%s: %s', (name, command, text) => {
    expect(ofCase(name, command)).toContain(text);
  });

  it('invents no controller for a pattern that fits known ones', () => {
    expect(ofCase('deployed/hook-order', 'check')).not.toContain('kyverno-name-misses-requests');
  });

  it('advises a separator for two objects that run together', () => {
    expect(checked({ 'a.yaml': AGENT_EXCEPTION + AGENT })).toContain('put a line with --- before it');
  });
});

describe('a chart that is not pulled', () => {
  const baseline = yamlOf({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'shop', labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
  });
  const repo = 'https://charts.example.com';
  const inflating = (entry: object) => yamlOf({ helmCharts: [{ repo, version: '3.7.1', ...entry }] });

  it("gives Kyverno's settings from a kustomization", () => {
    const valuesInline = { features: { policyExceptions: { enabled: true, namespace: 'waivers' } } };
    expect(
      checked({
        'kyverno/kustomization.yaml': inflating({ name: 'kyverno', valuesInline }),
        'all.yaml': [POLICY, AGENT, AGENT_EXCEPTION].join('---\n'),
      }),
    ).toContain('Kyverno loads exceptions only from namespace waivers');
  });

  it('does not read vpolExclude before 3.8', () => {
    const valuesInline = { policyType: 'ValidatingPolicy', vpolExclude: { excludeNamespaces: ['shop'] } };
    const inVersion = (version: string) =>
      checked({ 'kustomization.yaml': inflating({ name: 'kyverno-policies', version, valuesInline }) });
    expect(inVersion('3.7.1')).toContain('Chart 3.7.1 does not read vpolExclude');
    expect(inVersion('3.8.0')).not.toContain('kyverno-unread-value');
  });

  it('has its known needs under a kustomization', () => {
    const kustomization = inflating({ name: 'longhorn', namespace: 'shop' });
    expect(checked({ 'disks/kustomization.yaml': kustomization, 'shop.yaml': baseline })).toContain(
      'psa-chart-needs-label',
    );
  });
});
