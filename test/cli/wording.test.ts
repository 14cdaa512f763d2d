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

  it('lists a newer release among the assumptions', () => {
    const config = "version: 1\nkubernetes: { version: '1.99' }\nuds: { version: '1.99' }\nengines: [uds]\n";
    const { stdout } = carveout(['simulate'], {
      cwd: folderWith({ '.carveout.yaml': config, 'a.yaml': AGENT }),
    });
    expect(stdout).toContain('Kubernetes 1.99 is newer');
    expect(stdout).toContain('UDS Core 1.99 is newer');
  });

  it('takes $NS under a quoted key for a variable', () => {
    const agent = AGENT.replace('namespace: shop', '"namespace": "$NS"');
    expect(checked({ 'a.yaml': [POLICY, agent, AGENT_EXCEPTION].join('---\n') })).not.toContain('would deny');
  });

  it('advises a separator for two objects that run together', () => {
    expect(checked({ 'a.yaml': AGENT_EXCEPTION + AGENT })).toContain('put a line with --- before it');
  });
});

describe('an exception that suggest writes', () => {
  const written = (files: Record<string, string>) => {
    const cwd = folderWith({ 'policies/policy.yaml': POLICY, ...files });
    const suggestion = carveout(['suggest', '--all'], { cwd }).stdout.replaceAll('\n# ', ' ');
    carveout(['suggest', '--all', '--write'], { cwd });
    return { suggestion, status: carveout(['check', '--fail-on', 'warning'], { cwd }).status };
  };

  it.each([{ 'argocd.argoproj.io/sync-wave': '-3' }, { 'argocd.argoproj.io/hook': 'PreSync' }])(
    'comes before a workload with %j',
    (annotations) => {
      const application = yamlOf({
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        metadata: { name: 'apps' },
        spec: {
          destination: { namespace: 'shop' },
          source: { repoURL: 'https://git.example.com/a', path: 'apps' },
        },
      });
      const agent = AGENT.replace(
        'metadata:\n',
        `metadata:\n  annotations: ${JSON.stringify(annotations)}\n`,
      );
      expect(written({ 'application.yaml': application, 'apps/agent.yaml': agent }).status).toBe(0);
    },
  );

  it('says what order Helm and Flux need', () => {
    const sync = yamlOf({
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name: 'apps', namespace: 'flux-system' },
      spec: { path: './apps', sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
    });
    const chart = 'apiVersion: v2\nname: agent\nversion: 1.0.0\n';
    expect(written({ 'sync.yaml': sync, 'apps/agent.yaml': AGENT }).suggestion).toContain(
      'Kustomization flux-system/apps lists under dependsOn',
    );
    expect(written({ 'chart/Chart.yaml': chart, 'chart/templates/agent.yaml': AGENT })).toEqual({
      suggestion: expect.stringContaining('Helm creates workloads before custom resources'),
      status: 0,
    });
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

  it("gives Kyverno's settings from a HelmChart of K3s", () => {
    const valuesContent = 'features:\n  policyExceptions: { enabled: true, namespace: waivers }\n';
    const chart = yamlOf({
      apiVersion: 'helm.cattle.io/v1',
      kind: 'HelmChart',
      metadata: { name: 'kyverno', namespace: 'kube-system' },
      spec: { repo, chart: 'kyverno', version: '3.7.1', targetNamespace: 'kyverno', valuesContent },
    });
    expect(checked({ 'all.yaml': [chart, POLICY, AGENT, AGENT_EXCEPTION].join('---\n') })).toContain(
      'Kyverno loads exceptions only from namespace waivers',
    );
  });

  it('does not read vpolExclude before 3.8', () => {
    const valuesInline = { policyType: 'ValidatingPolicy', vpolExclude: { excludeNamespaces: ['shop'] } };
    const inVersion = (version: string) =>
      checked({ 'kustomization.yaml': inflating({ name: 'kyverno-policies', version, valuesInline }) });
    expect(inVersion('3.7.1')).toContain('Chart 3.7.1 does not read vpolExclude');
    expect(inVersion('3.8.0')).not.toContain('kyverno-unread-value');
  });

  it('lets diff see a new filter in a kustomization, also for a trusted chart', () => {
    const side = (name: string, valuesInline: object) => ({
      [`${name}/.carveout.yaml`]: 'version: 1\nhelm: { assumeNoPolicy: [kyverno] }\n',
      [`${name}/policy.yaml`]: POLICY,
      [`${name}/kyverno/kustomization.yaml`]: inflating({ name: 'kyverno', valuesInline }),
    });
    const config = { resourceFiltersIncludeNamespaces: ['shop'] };
    const cwd = folderWith({ ...side('before', {}), ...side('after', { config }) });
    expect(carveout(['diff', 'before', 'after'], { cwd }).stdout).toMatch(/^widened .*resourceFilters/m);
  });

  it('has its known needs under a kustomization', () => {
    const kustomization = inflating({ name: 'longhorn', namespace: 'shop' });
    expect(checked({ 'disks/kustomization.yaml': kustomization, 'shop.yaml': baseline })).toContain(
      'psa-chart-needs-label',
    );
  });
});

it('lists a workload that several overlays deploy once in a diff', () => {
  const overlays = Object.fromEntries(
    ['a', 'b'].map((name) => [
      `${name}/kustomization.yaml`,
      `resources: [../base]\ncommonAnnotations: { site: ${name} }\n`,
    ]),
  );
  const side = (name: string, files: Record<string, string>) =>
    Object.entries({
      ...overlays,
      'base/kustomization.yaml': `resources: [${Object.keys(files).join()}]\n`,
      ...Object.fromEntries(Object.entries(files).map(([file, text]) => [`base/${file}`, text])),
    }).map(([path, text]) => [`${name}/${path}`, text]);
  const before = { 'policy.yaml': POLICY, 'agent.yaml': AGENT };
  const cwd = folderWith(
    Object.fromEntries([
      ...side('old', before),
      ...side('new', { ...before, 'exception.yaml': AGENT_EXCEPTION }),
    ]),
  );
  const lines = carveout(['diff', 'old', 'new'], { cwd }).stdout.split('\n');
  expect(lines.filter((line) => line.includes('was denied and'))).toEqual([
    expect.stringContaining('is now admitted. It is deployed 2 times.'),
  ]);
});
