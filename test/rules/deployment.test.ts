import { describe, expect, it } from 'vitest';
import { applyFix, findingsOf } from '../support/check';
import { describeTarget } from '../support/editor';
import { AGENT, AGENT_EXCEPTION, POLICY } from '../support/samples';
import { snapshotOf, type Files } from '../support/workspace';

const found = (rule: string, files: Files) =>
  findingsOf(snapshotOf(files))
    .filter((finding) => finding.rule === rule)
    .map(({ severity, message }) => `${severity}: ${message}`);
const one = (text: string) => [expect.stringContaining(text)];
const annotated = (text: string, annotations: object) =>
  text.replace('metadata:\n', `metadata:\n  annotations: ${JSON.stringify(annotations)}\n`);

const CHART = { 'policy.yaml': POLICY, 'chart/Chart.yaml': 'apiVersion: v2\nname: agent\nversion: 1.0.0\n' };
const flux = (name: string, dependsOn = '') => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: ${name}, namespace: flux-system }
spec:
  path: ./${name}
  sourceRef: { kind: GitRepository, name: flux-system }
  dependsOn: [${dependsOn && `{ name: ${dependsOn} }`}]
`;
const application = (source: string, namespace = 'shop') => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: app, namespace: argocd }
spec:
  destination: { server: https://kubernetes.default.svc, namespace: ${namespace} }
  source: { repoURL: https://git.example.com/team/platform, ${source} }
  syncPolicy: { syncOptions: [CreateNamespace=true] }
`;

describe('an exception that comes too late', () => {
  const late = (files: Files) => found('exception-too-late', files);
  const inChart = (exception: object, workload: object = {}) => ({
    ...CHART,
    'chart/templates/exception.yaml': annotated(AGENT_EXCEPTION, exception),
    'chart/templates/agent.yaml': annotated(AGENT, workload),
  });
  const hook = (event: string, weight = 0) => ({
    'helm.sh/hook': event,
    'helm.sh/hook-weight': String(weight),
  });

  it.each([
    [{}, {}, 'before custom resources'],
    [{}, hook('pre-install'), 'later step'],
    [hook('post-install'), {}, 'later step'],
    [hook('pre-upgrade'), {}, 'later step'],
    [hook('pre-install', 5), hook('pre-install', 1), 'later step'],
    [{ ...hook('pre-install'), 'helm.sh/hook-delete-policy': 'hook-succeeded' }, {}, 'deletes'],
  ])('in a chart, as %j beside a workload as %j, is reported and fixed', (exception, workload, text) => {
    expect(late(inChart(exception, workload))).toEqual(one(text));
    expect(late(applyFix(inChart(exception, workload), 'exception-too-late'))).toEqual([]);
  });

  it.each([
    [hook('pre-install'), {}],
    [{}, hook('post-install')],
    [{}, hook('test')],
    [hook('pre-install', -1), hook('pre-install')],
  ])('is in time as %j beside a workload as %j', (exception, workload) => {
    expect(late(inChart(exception, workload))).toEqual([]);
  });

  it("is reported once for Helm's ordinary order, and only under a policy that is in force", () => {
    const files = inChart({});
    const second = (text: string) => text.replace(/(name: |- )agent$/gm, '$1second');
    expect(
      late({ ...files, 'chart/templates/second.yaml': `${second(AGENT)}---\n${second(AGENT_EXCEPTION)}` }),
    ).toHaveLength(1);
    expect(late({ ...files, 'policy.yaml': POLICY.replace('Enforce', 'Audit') })).toEqual([]);
    expect(late({ ...files, 'policy.yaml': '', 'chart/templates/policy.yaml': POLICY })).toEqual([]);
  });

  it('is reported by the waves of Argo CD', () => {
    const inWave = (wave: string) => ({
      'policy.yaml': POLICY,
      'app.yaml': application('path: app'),
      'app/agent.yaml': AGENT,
      'app/exception.yaml': annotated(AGENT_EXCEPTION, { 'argocd.argoproj.io/sync-wave': wave }),
    });
    expect(['1', '0', '-1'].map((wave) => late(inWave(wave)))).toEqual([one('later sync wave'), [], []]);
    expect(late(applyFix(inWave('1'), 'exception-too-late'))).toEqual([]);
  });

  it("is reported by Flux's dependencies, through others", () => {
    const files = {
      'policy.yaml': POLICY,
      'apps/agent.yaml': AGENT,
      'waivers/exception.yaml': AGENT_EXCEPTION,
      'middle/empty.yaml': AGENT.replace('shop', 'other'),
    };
    const synced = (...syncs: string[]) => late({ ...files, 'sync.yaml': syncs.join('---\n') });
    expect(synced(flux('apps'), flux('middle', 'apps'), flux('waivers', 'middle'))).toEqual(
      one('waits for Kustomization flux-system/apps'),
    );
    expect(synced(flux('apps', 'waivers'), flux('middle'), flux('waivers'))).toEqual([]);
  });

  it("is a warning in one Flux Kustomization only if that waits for the policy's", () => {
    const synced = (dependsOn: string) =>
      late({
        'policies/policy.yaml': POLICY,
        'apps/agent.yaml': AGENT,
        'apps/exception.yaml': AGENT_EXCEPTION,
        'sync.yaml': `${flux('policies')}---\n${flux('apps', dependsOn)}`,
      });
    expect([synced('policies'), synced('')]).toEqual([one('warning: Flux tries'), one('info: Flux tries')]);
  });

  it('is named as the cause of the denial', () => {
    expect(found('workload-blocked', inChart({}, hook('pre-install')))).toEqual(
      one('is meant to lift it, but is installed after it.'),
    );
  });

  it("is reported by the order of Zarf's components", () => {
    const component = (name: string) =>
      `  - name: ${name}\n    required: true\n    manifests: [{ name: ${name}, files: [${name}.yaml] }]\n`;
    const packaged = (...names: string[]) =>
      late({
        'policy.yaml': POLICY,
        'agent.yaml': AGENT,
        'exception.yaml': AGENT_EXCEPTION,
        'zarf.yaml': `kind: ZarfPackageConfig\nmetadata: { name: agent }\ncomponents:\n${names.map(component).join('')}`,
      });
    expect([packaged('agent', 'exception'), packaged('exception', 'agent')]).toEqual([
      one('earlier component'),
      [],
    ]);
  });
});

describe('an exception without a namespace', () => {
  const bare = { 'waivers/exception.yaml': AGENT_EXCEPTION.replace('  namespace: policy-exceptions\n', '') };

  it('is reported only where what deploys it has none to give', () => {
    expect(found('exception-no-namespace', { ...bare, 'sync.yaml': flux('waivers') })).toHaveLength(1);
    expect(
      found('exception-no-namespace', {
        ...bare,
        'sync.yaml': `${flux('waivers')}  targetNamespace: shop\n`,
      }),
    ).toEqual([]);
    expect(found('exception-no-namespace', { ...bare, 'app.yaml': application('path: waivers') })).toEqual(
      [],
    );
    expect(found('exception-no-namespace', bare)).toEqual([]);
  });
});

describe('two objects of one name', () => {
  const other = AGENT_EXCEPTION.replace('/var/log', '/data');

  it('are reported where they are deployed together and differ', () => {
    const files = { 'waivers/a.yaml': AGENT_EXCEPTION, 'waivers/b.yaml': other };
    expect(found('duplicate-object', { ...files, 'sync.yaml': flux('waivers') })).toEqual(one('warning: '));
    expect(found('duplicate-object', files)).toEqual([]);
    expect(found('duplicate-object', { 'a/a.yaml': AGENT_EXCEPTION, 'b/a.yaml': other })).toEqual([]);
    const branches = `{{- if .Values.a }}\n${AGENT_EXCEPTION}{{- else }}\n---\n${other}{{- end }}\n`;
    expect(found('duplicate-object', { ...CHART, 'chart/templates/a.yaml': branches })).toEqual([]);
  });
});

describe('a well-known chart', () => {
  const admission = `apiVersion: pod-security.admission.config.k8s.io/v1
kind: PodSecurityConfiguration
defaults: { enforce: baseline }
exemptions: { namespaces: [exempt] }
`;
  const needs = (chart: string, values = '{}', namespace?: string, more: Files = {}) =>
    found('psa-chart-needs-label', {
      'admission.yaml': admission,
      'app.yaml': application(
        `chart: ${chart}, targetRevision: 1.0.0, helm: { valuesObject: ${values} }`,
        namespace,
      ),
      ...more,
    });

  it('is reported in a Namespace that its release creates bare', () => {
    expect(needs('falco')).toEqual(one('Namespace shop falls back to baseline'));
    expect(needs('velero', '{ deployNodeAgent: true }')).toEqual(one('node agent'));
  });

  it('is quiet where the part is off, moved or exempt', () => {
    expect(needs('velero')).toEqual([]);
    expect(needs('kube-prometheus-stack', '{ nodeExporter: { enabled: false } }')).toEqual([]);
    expect(
      needs('kube-prometheus-stack', '{ prometheus-node-exporter: { namespaceOverride: exempt } }'),
    ).toEqual([]);
    expect(needs('falco', '{}', 'exempt')).toEqual([]);
  });

  it('gives way to the chart itself', () => {
    const local = {
      '.carveout.yaml': 'version: 1\nhelm: { charts: { falco: chart } }\n',
      'chart/Chart.yaml': CHART['chart/Chart.yaml'],
    };
    expect(needs('falco', '{}', 'shop', local)).toEqual([]);
  });
});

describe('a finding on a Helm value', () => {
  const withValues = (printed: string, values: string) => ({
    ...CHART,
    'chart/values.yaml': values,
    'chart/templates/exception.yaml': AGENT_EXCEPTION.replace(/ {10}kinds: \[Pod\]\n/, printed),
  });

  it.each([
    ['          kinds: [{{ .Values.waiver.kind | quote }}]\n', 'waiver:\n  kind: pods # ours\n'],
    [
      '          kinds:\n            {{- range .Values.waiver.kinds }}\n            - {{ . }}\n            {{- end }}\n',
      'waiver:\n  kinds: [Job, pods]\n',
    ],
    ['          kinds: {{- toYaml .Values.waiver.kinds | nindent 12 }}\n', 'waiver:\n  kinds: [Job, pods]\n'],
  ])('leads to the value, and fixes it there: %j', (printed, values) => {
    const files = withValues(printed, values);
    const [{ related }] = findingsOf(snapshotOf(files)).filter(({ rule }) => rule === 'kyverno-unknown-kind');
    expect(describeTarget(related[0])).toBe('chart/values.yaml:2 pods');
    expect(applyFix(files, 'kyverno-unknown-kind')).toEqual({
      ...files,
      'chart/values.yaml': values.replace('pods', 'Pod'),
    });
  });
});

describe("a chart's test for an API version that is gone", () => {
  it('is reported unless it tests for a served one too', () => {
    const has = (version: string) =>
      `(.Capabilities.APIVersions.Has "kyverno.io/${version}/PolicyException")`;
    const guarded = (test: string) =>
      found('kyverno-api-version', {
        ...CHART,
        'chart/templates/a.yaml': `{{- if ${test} }}\n${AGENT_EXCEPTION}{{- end }}\n`,
      });
    expect([guarded(has('v2alpha1')), guarded(`or ${has('v2alpha1')} ${has('v2')}`)]).toEqual([
      one('installs no exception'),
      [],
    ]);
  });
});

describe('an exception in values that is switched off', () => {
  it('gets hints in place of warnings', () => {
    const spec = AGENT_EXCEPTION.slice(AGENT_EXCEPTION.indexOf('spec:'))
      .replace('[Pod]', '[pods]')
      .replace(/^(?=.)/gm, '    ');
    const values = (enabled: boolean) => ({
      'values.yaml': `additionalPolicyExceptions:\n  sample:\n    enabled: ${enabled}\n${spec}`,
    });
    expect([true, false].map((enabled) => found('kyverno-unknown-kind', values(enabled)))).toEqual([
      one('warning: '),
      one('hint: '),
    ]);
  });
});

describe('values that a chart at hand does not read', () => {
  const unread = (values: string, template: string) =>
    found('chart-unread-value', {
      ...CHART,
      'chart/templates/a.yaml': `# ${template}\n`,
      'app.yaml': application(`path: chart, helm: { valuesObject: ${values} }`),
    });

  it('are reported only where they are meant to exempt, and no template can reach them', () => {
    expect(unread('{ exemption: { enabled: true } }', '{{ .Values.exemptions.enabled }}')).toEqual(
      one('reads exemption,'),
    );
    expect(
      unread('{ exemptions: { enabled: true }, other: { a: 1 } }', '{{ .Values.exemptions.enabled }}'),
    ).toEqual([]);
    expect(unread('{ exemption: { enabled: true } }', '{{ toYaml .Values }}')).toEqual([]);
  });
});
