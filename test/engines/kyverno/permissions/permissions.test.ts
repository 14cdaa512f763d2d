import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { applyFix } from '../../../support/check';
import { yamlOf } from '../../../support/yaml';
import {
  binding,
  clusterPolicy,
  found,
  helmRelease,
  object,
  POLICY,
  role,
} from '../read/installation/fixtures';

const MISSING = 'kyverno-missing-permission';
const generating = (kind: string, more = {}) =>
  clusterPolicy({
    generate: {
      apiVersion: 'v1',
      kind,
      name: 'a',
      namespace: '{{request.object.metadata.name}}',
      data: {},
      ...more,
    },
  });
const cleanup = (kind: string, namespace?: string) =>
  object(
    'kyverno.io/v2',
    namespace ? 'CleanupPolicy' : 'ClusterCleanupPolicy',
    { spec: { match: { any: [{ resources: { kinds: [kind] } }] } } },
    { namespace },
  );
const cel = (kind: string, spec: object) => object('policies.kyverno.io/v1', kind, { spec });
const on = (group: string, resource: string) => ({
  resourceRules: [{ apiGroups: [group], apiVersions: ['v1'], resources: [resource] }],
});
const celGenerating = (expression: string) =>
  cel('GeneratingPolicy', {
    variables: [{ name: 'made', expression }],
    generate: [{ expression: 'generator.Apply(object.metadata.name, [variables.made])' }],
  });
const rule = (resource: string, ...verbs: string[]) => ({ apiGroups: [''], resources: [resource], verbs });

/** What the fix grants, once it has made the finding go. */
function granted(policy: object) {
  const text = applyFix(yamlOf(policy), MISSING)['main.yaml'];
  expect(found(MISSING, text)).toEqual([]);
  const roles = parseAllDocuments(text)
    .slice(1)
    .map((doc) => doc.toJS());
  return roles.flatMap(({ metadata, rules }) =>
    rules.map(
      ({ apiGroups, resources, verbs }) =>
        `${/to-(\w+)/.exec(Object.keys(metadata.labels)[0])![1]} ${apiGroups}/${resources} ${verbs}`,
    ),
  );
}

describe('what a policy needs', () => {
  it('is no scan where the reports controller is switched off', () => {
    const policy = clusterPolicy({
      match: { any: [{ resources: { kinds: ['RoleBinding'] } }] },
      validate: { deny: {} },
    });
    const lacks = (enabled: boolean) =>
      found(MISSING, {
        'policy.yaml': yamlOf(policy),
        'kyverno.yaml': yamlOf(helmRelease({ reportsController: { enabled } })),
      });
    expect([lacks(true).length, lacks(false).length]).toEqual([1, 0]);
  });

  it.each([
    ['generate', generating('Secret'), ['background /secrets get,create']],
    [
      'synchronize',
      generating('Secret', { synchronize: true }),
      ['background /secrets get,create,update,delete', 'admission /secrets get,list'],
    ],
    ['what view does not give', generating('Service'), ['background /services create']],
    [
      'foreach',
      clusterPolicy({ generate: { foreach: [{ apiVersion: 'batch/v1', kind: 'Job' }] } }),
      ['background batch/jobs create'],
    ],
    [
      'cloneList',
      clusterPolicy({ generate: { cloneList: { kinds: ['v1/ConfigMap', 'v1/Secret'] } } }),
      ['background /secrets get,create'],
    ],
    [
      'targets',
      clusterPolicy({ mutate: { targets: [{ apiVersion: 'v1', kind: 'Node/status' }] } }),
      ['background /nodes/status get,update'],
    ],
    ['cleanup', cleanup('Deployment'), ['cleanup apps/deployments list,delete']],
    [
      'TTL',
      object('v1', 'Secret', {}, { labels: { 'cleanup.kyverno.io/ttl': '2d' } }),
      ['cleanup /secrets list,watch,delete'],
    ],
    [
      'DeletingPolicy',
      cel('DeletingPolicy', { matchConstraints: on('', 'pods') }),
      ['cleanup /pods list,delete'],
    ],
    [
      'MutatingPolicy',
      cel('MutatingPolicy', {
        matchConstraints: on('apps', 'deployments'),
        evaluation: { mutateExisting: { enabled: true } },
      }),
      ['background apps/deployments update'],
    ],
    [
      'a CEL clone',
      celGenerating('resource.Get("v1", "secrets", "default", "a")'),
      ['background /secrets get,create'],
    ],
    [
      'a CEL object',
      celGenerating(
        '{"apiVersion": dyn("v1"), "kind": dyn("Service"), "spec": dyn(resource.Get("v1", "secrets", "a", "b"))}',
      ),
      ['background /services create'],
    ],
  ])('%s', (_, policy, expected) => {
    expect(granted(policy)).toEqual(expected);
  });

  it.each([
    ['a default', generating('ConfigMap', { synchronize: true })],
    ['a variable', generating('{{request.object.kind}}')],
    ['a template', generating('{{ .Values.kind }}')],
    ['admission alone', cel('MutatingPolicy', { matchConstraints: on('', 'pods') })],
  ])('is nothing more for %s', (_, policy) => {
    expect(found(MISSING, yamlOf(policy))).toEqual([]);
  });
});

describe('what grants it', () => {
  const secrets = generating('Secret');

  it('is uncertain until the workspace shows the installation or a role', () => {
    expect(found(MISSING, yamlOf(secrets))).toEqual(['info Secret']);
    expect(found(MISSING, yamlOf(secrets, helmRelease({})))).toEqual(['warning Secret']);
    expect(found(MISSING, yamlOf(secrets, role('reports', rule('nodes', 'get'))))).toEqual([
      'warning Secret',
    ]);
  });

  it('follows the Helm values', () => {
    const rbac = (own: object) => helmRelease({ backgroundController: { rbac: own } });
    expect(
      found(
        MISSING,
        yamlOf(secrets, rbac({ clusterRole: { extraResources: [rule('secrets', 'get', 'create')] } })),
      ),
    ).toEqual([]);
    expect(
      found(MISSING, yamlOf(generating('ConfigMap'), rbac({ coreClusterRole: { extraResources: [] } }))),
    ).toEqual(['warning ConfigMap']);
    expect(found(MISSING, yamlOf(generating('LimitRange'), rbac({ createViewRoleBinding: false })))).toEqual([
      'warning LimitRange',
    ]);
  });

  it('may be a binding, in its namespace', () => {
    const bound = binding(
      'edit',
      { kind: 'ServiceAccount', name: 'kyverno-cleanup-controller', namespace: 'kyverno' },
      'ci',
    );
    expect(found(MISSING, yamlOf(cleanup('Pod', 'ci'), bound))).toEqual([]);
    expect(found(MISSING, yamlOf(cleanup('Pod', 'shop'), bound))).toEqual(['info Pod']);
  });

  it('may be a binding, where an expression chooses the namespace', () => {
    const account = { kind: 'ServiceAccount', name: 'kyverno-background-controller', namespace: 'kyverno' };
    const policy = celGenerating('resource.Get("v1", "secrets", "default", "a")');
    expect(found(MISSING, yamlOf(policy, binding('edit', account, 'ci')))).toEqual([]);
  });

  it('may be a template', () => {
    const templated = yamlOf(role('background', rule('secrets', 'HOLE'))).replace(
      'HOLE',
      '{{ .Values.verb }}',
    );
    for (const id of [MISSING, 'kyverno-missing-verb'])
      expect(found(id, { 'a.yaml': yamlOf(secrets), 'b.yaml': templated })).toEqual([]);
  });

  it('is not the wrong controller where that one needs the role too', () => {
    const shared = role('background', rule('secrets', 'get', 'create', 'update', 'list', 'delete'));
    expect(found('kyverno-wrong-controller', yamlOf(cleanup('Secret'), shared))).toHaveLength(1);
    expect(found('kyverno-wrong-controller', yamlOf(cleanup('Secret'), secrets, shared))).toEqual([]);
  });

  it('is narrowed from a wildcard to what is needed', () => {
    const text = yamlOf(
      secrets,
      cleanup('Job'),
      role('background', { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }),
    );
    const fixed = parseAllDocuments(applyFix(text, 'kyverno-wildcard-permission')['main.yaml']);
    expect(fixed[2].toJS().rules).toEqual([rule('secrets', 'get', 'create')]);
  });
});

describe('aggregation labels', () => {
  const good = yamlOf(role('background', rule('secrets', 'get')));
  it.each([
    ['"true"', 'true'],
    ['"true"', '"True"'],
    ['background-controller', 'background'],
    ['background', 'backgroud'],
    ['rbac.kyverno.io', 'rbac.authorization.k8s.io'],
  ])('%s written as %s', (right, wrong) => {
    expect(applyFix(good.replace(right, wrong), 'kyverno-aggregation-label')['main.yaml']).toBe(good);
  });

  it.each([
    good,
    good.replace('"true"', '{{ .Values.on | quote }}'),
    good.replace(/rbac.kyverno.*controller/, 'rbac.authorization.k8s.io/aggregate-to-admin'),
  ])('leaves the rest alone', (text) => {
    expect(found('kyverno-aggregation-label', text)).toEqual([]);
  });
});

describe('who may write policies', () => {
  const WIDE = 'kyverno-wide-policy-access';
  const group = (name: string) => ({ kind: 'Group', name });

  it('includes the built-in roles, where Kyverno is in use', () => {
    const everyone = (name: string) => binding(name, group('system:authenticated'));
    expect(
      ['cluster-admin', 'admin', 'edit'].map((name) => found(WIDE, yamlOf(POLICY, everyone(name))).length),
    ).toEqual([1, 1, 0]);
    expect(found(WIDE, yamlOf(everyone('cluster-admin')))).toEqual([]);
    expect(found(WIDE, yamlOf(POLICY, binding('cluster-admin', group('team-platform'))))).toEqual([]);
    expect(applyFix(yamlOf(POLICY, everyone('admin')), WIDE)['main.yaml']).toContain('subjects: []');
  });

  it('leaves out exceptions that Kyverno would not load', () => {
    const writer = object('rbac.authorization.k8s.io/v1', 'ClusterRole', {
      rules: [{ apiGroups: ['kyverno.io'], resources: ['policyexceptions'], verbs: ['create'] }],
    });
    const text = yamlOf(writer, binding('one', group('system:serviceaccounts'), 'shop'));
    expect(found(WIDE, text)).toEqual(['warning system:serviceaccounts']);
    expect(found(WIDE, text, { kyverno: { exceptionNamespace: 'other' } })).toEqual([]);
    expect(found(WIDE, { 'a.yaml': text, 'b.yaml': yamlOf(helmRelease({})) })).toEqual([]);
  });

  it.each([
    [undefined, false, 1],
    ['uds-policy-exemptions', false, 1],
    ['zarf', false, 1],
    ['shop', false, 0],
    ['shop', true, 1],
  ])(
    'includes UDS Exemptions in %s, with all namespaces allowed: %s',
    (namespace, allowAllNsExemptions, count) => {
      const config = object('uds.dev/v1alpha1', 'ClusterConfig', {
        spec: { policy: { allowAllNsExemptions } },
      });
      const text = yamlOf(config, binding('cluster-admin', group('system:authenticated'), namespace));
      expect(found(WIDE, text)).toHaveLength(count);
    },
  );
});
