import { describe, expect, it } from 'vitest';
import { assumptionsOf } from '../../../../../server/src/analysis/assumptions';
import { installationOf, kyvernoVersion } from '../../../../../server/src/engines/kyverno/read/installation';
import { clusterOf } from '../../../../support/workspace';
import { yamlOf } from '../../../../support/yaml';
import { binding, configMap, found, helmRelease, object, outcome, POLICY, skipping } from './fixtures';

const inConfigMap = (data: object) => ({ 'config.yaml': yamlOf(configMap(data)) });
const application = (helm: object) =>
  object('argoproj.io/v1alpha1', 'Application', {
    spec: { source: { chart: 'kyverno', targetRevision: '3.7.1', helm } },
  });
const HOLDERS = {
  'a values file': (values) => ({ 'values.yaml': yamlOf(values) }),
  'an umbrella chart': (values) => ({
    'Chart.yaml': yamlOf({ name: 'platform', dependencies: [{ name: 'kyverno', version: '3.7.1' }] }),
    'values.yaml': yamlOf({ kyverno: values }),
  }),
  'a HelmRelease': (values) => ({ 'release.yaml': yamlOf(helmRelease(values)) }),
  "a HelmRelease's ConfigMap": (values) => ({
    'release.yaml': yamlOf(helmRelease({}, '3.7.1', { valuesFrom: [{ kind: 'ConfigMap', name: 'more' }] }), {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'more' },
      data: { 'values.yaml': yamlOf(values) },
    }),
  }),
  'an Application': (valuesObject) => ({ 'argo.yaml': yamlOf(application({ valuesObject })) }),
  "an Application's string": (values) => ({ 'argo.yaml': yamlOf(application({ values: yamlOf(values) })) }),
};
const EXCEPTION = yamlOf(
  object(
    'kyverno.io/v2',
    'PolicyException',
    {
      spec: {
        exceptions: [{ policyName: 'one', ruleNames: ['rule'] }],
        match: { any: [{ resources: { kinds: ['Pod'], namespaces: ['shop'] } }] },
      },
    },
    { namespace: 'shop' },
  ),
);
const verdict = (files, overrides?) =>
  outcome({ ...files, 'exception.yaml': EXCEPTION }, overrides).split(' ')[0];

describe('gates', () => {
  it.each([
    [{ resourceFilters: '[Pod,shop,w*]' }, 'admitted / Ignored'],
    [{ resourceFilters: '[Pod, shop, *] [Pod,shop] [Pod,shop,web,x] [pod,*,*]' }, 'denied'],
    [{ webhooks: JSON.stringify(skipping('shop')) }, 'admitted / Never sent'],
    [{ webhooks: JSON.stringify([skipping('shop')]) }, 'denied'],
    [{ webhooks: '{"objectSelector":{"matchLabels":{"app":"cart"}}}' }, 'admitted / Never sent'],
    [{ webhooks: '{"namespaceSelector":{"matchLabels":{"judged":"yes"}}}' }, 'unknown / Perhaps never sent'],
    [{ webhooks: JSON.stringify(skipping('sh*')) }, 'unknown / Perhaps never sent'],
    [
      { matchConditions: `[{"name":"a","expression":"request.namespace != 'shop'"}]` },
      'admitted / Never sent',
    ],
    [{ matchConditions: `[{"name":"a","expression":"request.namespace != 'ci'"}]` }, 'denied'],
    [{ excludeGroups: 'system:nodes' }, 'denied'],
    [{ excludeGroups: 'system:authenticated' }, 'admitted / Excluded user'],
    [{ excludeUsernames: 'deployer' }, 'unknown / Perhaps excluded user'],
  ])('%j: %s', (data, expected) => {
    expect(outcome(inConfigMap(data))).toBe(expected);
  });

  it('reads webhooks as an array only before 1.13.1', () => {
    const files = inConfigMap({ webhooks: JSON.stringify([skipping('shop')]) });
    expect(outcome(files, { kyverno: { version: '1.13.0' } })).toBe('admitted / Never sent');
  });

  it('keeps matchConditions off the CEL kinds', () => {
    const resourceRules = [
      { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] },
    ];
    const policy = object('policies.kyverno.io/v1', 'ValidatingPolicy', {
      spec: {
        validationActions: ['Deny'],
        matchConstraints: { resourceRules },
        validations: [{ expression: 'false' }],
      },
    });
    expect(
      outcome(inConfigMap({ matchConditions: '[{"name":"a","expression":"false"}]' }), {}, policy),
    ).toMatch(/^denied/);
  });

  it('excludes a named user, unless "!" forces it', () => {
    const user = 'system:serviceaccount:ci:deployer';
    const excludeGroups = 'system:nodes, system:serviceaccounts:c?';
    expect(outcome(inConfigMap({ excludeGroups }), { user })).toBe('admitted / Excluded user');
    expect(outcome(inConfigMap({ excludeGroups, excludeUsernames: `!${user}` }), { user })).toBe('denied');
    expect(outcome({}, { user: 'system:node:one' })).toBe('admitted / Excluded user');
  });

  it("finds a user's roles in the bindings", () => {
    const files = inConfigMap({ excludeClusterRoles: 'cluster-admin' });
    const bound = { ...files, 'rbac.yaml': yamlOf(binding('cluster-admin', { kind: 'User', name: 'root' })) };
    expect(outcome(bound, { user: 'root' })).toBe('admitted / Excluded user');
    expect(outcome(files, { user: 'root' })).toMatch(/^unknown/);
    expect(outcome(files, { user: 'system:serviceaccount:kube-system:job-controller' })).toBe('denied');
    expect(outcome(files, { user: 'system:serviceaccount:kube-system:helm-controller' })).toMatch(/^unknown/);
  });

  it('is unsure of a bypass that a template or one of two copies brings', () => {
    const templated = yamlOf(configMap({ resourceFilters: 'HOLE' })).replace('HOLE', '{{ .Values.filters }}');
    expect(outcome({ 'config.yaml': templated })).toMatch(/^unknown/);
    const copies = {
      'a.yaml': yamlOf(configMap({ resourceFilters: '[Pod,shop,*]' })),
      'b.yaml': yamlOf(configMap({ resourceFilters: '[Pod,ci,*]' })),
    };
    expect(outcome(copies)).toMatch(/^unknown/);
  });
});

describe.each(Object.entries(HOLDERS))('in %s', (_, holding) => {
  it('reads filters and selectors', () => {
    expect(outcome(holding({ config: { resourceFiltersIncludeNamespaces: ['shop'] } }))).toBe(
      'admitted / Ignored',
    );
    expect(outcome(holding({ config: { webhooks: skipping('shop') } }))).toBe('admitted / Never sent');
    expect(
      found('kyverno-wide-filter', holding({ config: { resourceFiltersInclude: ['[Secret,*,*]'] } })),
    ).toEqual(['warning [Secret,*,*]']);
  });

  it('reads the exception flags', () => {
    const flags = (enabled, namespace) => holding({ features: { policyExceptions: { enabled, namespace } } });
    const cases = [
      flags(true, 'shop'),
      flags(true, '*'),
      flags(true, 'other'),
      flags(true, ''),
      flags(false, 'shop'),
    ];
    expect(cases.map((files) => verdict(files))).toEqual([
      'admitted',
      'admitted',
      'denied',
      'denied',
      'denied',
    ]);
    expect(verdict(flags(false, 'other'), { kyverno: { exceptionNamespace: 'shop' } })).toBe('admitted');
  });
});

describe('Helm values', () => {
  it('leave exceptions off by default, unless more values come from elsewhere', () => {
    expect(verdict({ 'a.yaml': yamlOf(helmRelease({})) })).toBe('denied');
    expect(verdict({ 'a.yaml': yamlOf(helmRelease({}, '3.7.1', { valuesFrom: [{ name: 'more' }] })) })).toBe(
      'admitted',
    );
  });

  it('count exceptions everywhere before 1.13, when the namespace is left empty', () => {
    const values = { features: { policyExceptions: { enabled: true, namespace: '' } } };
    expect(verdict({ 'a.yaml': yamlOf(helmRelease(values, '3.2.6')) })).toBe('admitted');
  });

  it.each([
    ['3.7.2', '1.17.2'],
    ['3.3.2', '1.13.0'],
    ['3.3.7', '1.13.4'],
    ['3.7.x', '1.17.2'],
    ['3.9.x', '1.19.0'],
    ['~3.5.1', '1.15.3'],
    ['>=3.4.0', '1.19.0'],
    ['3.11.0', '1.21.0'],
  ])('chart %s is Kyverno %s', (chart, release) => {
    expect(kyvernoVersion(clusterOf(yamlOf(helmRelease({}, chart))))).toBe(release);
  });

  it("count the chart's own templated filters as defaults", () => {
    const values = `config:
  resourceFilters:
    - '[Pod,{{ include "kyverno.namespace" . }},{{ template "kyverno.name" . }}-*]'
    - '[ServiceMonitor,{{ if .Values.a }}{{ .Values.a }}{{ else }}{{ template "kyverno.namespace" . }}{{ end }},x]'
`;
    expect(outcome({ 'values.yaml': values })).toBe('denied');
  });

  it('with an empty list of webhooks render, and lose the default selector', () => {
    const files = { 'values.yaml': yamlOf({ config: { excludeKyvernoNamespace: true, webhooks: [] } }) };
    expect(found('kyverno-webhooks-shape', files)).toEqual([]);
    expect(found('kyverno-dropped-default', files)).toHaveLength(1);
  });

  it('of another chart are left alone', () => {
    const values = yamlOf({
      admissionController: { enabled: true },
      config: { webhooks: [{ url: 'https://example.com' }] },
    });
    expect(clusterOf({ 'values.yaml': values }).roots.length).toBe(1);
    expect(found('kyverno-webhooks-shape', { 'values.yaml': values })).toEqual([]);
  });
});

describe('what a cluster returns', () => {
  const container = {
    name: 'kyverno',
    image: 'registry.example.com/kyverno/kyverno:v1.18.2',
    args: ['--enablePolicyException', '--exceptionNamespace', 'other'],
  };
  const items = [
    object(
      'apps/v1',
      'Deployment',
      { spec: { replicas: 3, template: { spec: { containers: [container] } } } },
      { namespace: 'policy' },
    ),
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {}, { name: 'policies.kyverno.io' }),
    object(
      'admissionregistration.k8s.io/v1',
      'ValidatingWebhookConfiguration',
      { webhooks: [{ name: 'validate.kyverno.svc-fail', ...skipping('shop') }] },
      { name: 'kyverno-resource-validating-webhook-cfg' },
    ),
  ];
  const files = { 'live.yaml': yamlOf({ apiVersion: 'v1', kind: 'List', items }) };

  it('takes the place of assumptions', () => {
    expect(outcome(files)).toBe('admitted / Never sent');
    expect(installationOf(clusterOf(files)).namespace).toBe('policy');
    expect(kyvernoVersion(clusterOf(files, { kyverno: { version: '1.16' } }))).toBe('1.16');
  });

  it.each(['release 1.18.2', 'for namespace other', 'admission (3 replicas)', '1 CRD', '(1 webhook)'])(
    'reports %s',
    (text) => {
      const texts = assumptionsOf(clusterOf({ ...files, 'policy.yaml': yamlOf(POLICY) })).map(
        (each) => each.text,
      );
      expect(texts).toContainEqual(expect.stringContaining(`${text}, as read from live.yaml`));
    },
  );
});
