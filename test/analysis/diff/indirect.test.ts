import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { carveoutJson, folderWith } from '../../support/cli';
import { yamlOf } from '../../support/yaml';
import { celPolicy, compare, exception, namespace, policy, standard } from './support';

const BASELINE = policy(standard('baseline'));

describe('a change through Kustomize', () => {
  const patch = (kind: string, value: string) => ({
    patches: [
      {
        target: { kind },
        patch: `- { op: add, path: /spec/match/any/0/resources/names/-, value: ${value} }\n`,
      },
    ],
  });
  const overlay = (more: object, folder = 'prod', resources = ['policy.yaml', 'exception.yaml']) => ({
    'base/policy.yaml': yamlOf(BASELINE),
    'base/exception.yaml': yamlOf(exception({ names: ['agent'] })),
    'base/kustomization.yaml': yamlOf({ kind: 'Kustomization', resources }),
    [`${folder}/kustomization.yaml`]: yamlOf({ kind: 'Kustomization', resources: ['../base'], ...more }),
  });
  const flux = (spec: object) => [
    BASELINE,
    exception({ names: ['agent'] }),
    { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata: { name: 'a' }, spec },
  ];
  const patched = overlay(patch('PolicyException', 'a'));

  it.each([
    ['another value in a patch', patched, overlay(patch('PolicyException', 'b')), 'mixed'],
    ['a policy that is struck out', overlay({}), overlay({}, 'prod', ['exception.yaml']), 'widened'],
    ['a patch in a Flux object', flux({}), flux(patch('PolicyException', 'a')), 'widened'],
    ['a moved overlay', patched, overlay(patch('PolicyException', 'a'), 'live'), 'same'],
    ['a patch of something else', overlay({}), overlay(patch('NetworkPolicy', 'a')), 'same'],
  ])('%s', (_, before, after, direction) => {
    expect(compare(before, after).direction).toBe(direction);
    expect(compare(after, before).direction).toBe(direction === 'widened' ? 'narrowed' : direction);
  });
});

describe('a change to an object that is no policy', () => {
  const object = (kind: string, rest: object, name = 'a') => ({
    apiVersion: 'v1',
    kind,
    metadata: { name, namespace: 'shop' },
    ...rest,
  });

  it('is unknown for a ConfigMap that a rule reads', () => {
    const context = [{ name: 'allowed', configMap: { name: 'a', namespace: 'shop' } }];
    const side = (name: string, teams: string) => [
      policy(standard('baseline'), { context }),
      object('ConfigMap', { data: { teams } }, name),
    ];
    expect(compare(side('a', 'x'), side('a', 'y')).direction).toBe('unknown');
    expect(compare(side('b', 'x'), side('b', 'y')).direction).toBe('same');
  });

  const map = (name: string) => (teams: string) => object('ConfigMap', { data: { teams } }, name);
  const labelled = (free: string) => namespace('shop', { free });
  const reading = (entry: object) => policy(standard('baseline'), { context: [{ name: 'read', ...entry }] });
  const native = (kind: string, spec: object) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: 'a' },
    spec,
  });
  const FREE = "namespaceObject.metadata.labels.free == 'b'";

  it.each<[string, object[], (value: string) => object]>([
    [
      'a ConfigMap with a variable name',
      [reading({ configMap: { name: '{{request.namespace}}-a' } })],
      map('shop-a'),
    ],
    [
      'a ConfigMap in an API call',
      [reading({ apiCall: { urlPath: '/api/v1/namespaces/shop/configmaps/a' } })],
      map('a'),
    ],
    [
      'a ConfigMap in CEL',
      [celPolicy("resource.Get('v1', 'configmaps', 'shop', 'a').data.teams == 'y'")],
      map('a'),
    ],
    [
      "a rule's parameter",
      [
        policy({
          cel: {
            paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
            paramRef: { name: 'a', namespace: 'shop', parameterNotFoundAction: 'Deny' },
            expressions: [{ expression: "params.data.teams == 'y'" }],
          },
        }),
      ],
      map('a'),
    ],
    [
      'a Namespace in an API call',
      [reading({ apiCall: { urlPath: '/api/v1/namespaces/{{ request.namespace }}' } })],
      labelled,
    ],
    ['a Namespace in CEL', [celPolicy(FREE)], labelled],
    [
      'a Namespace in a ValidatingAdmissionPolicy',
      [
        native('ValidatingAdmissionPolicy', {
          matchConstraints: celPolicy(FREE).spec.matchConstraints,
          validations: [{ expression: FREE }],
        }),
        native('ValidatingAdmissionPolicyBinding', { policyName: 'a', validationActions: ['Deny'] }),
      ],
      labelled,
    ],
    [
      'the binding of an excluded role',
      [policy(standard('baseline'), { exclude: { any: [{ clusterRoles: ['ops'] }] } })],
      (name) => ({
        ...object('RoleBinding', {
          roleRef: { kind: 'ClusterRole', name: 'ops' },
          subjects: [{ kind: 'User', name }],
        }),
        apiVersion: 'rbac.authorization.k8s.io/v1',
      }),
    ],
    [
      'a policy that generates exceptions',
      [BASELINE],
      (name) =>
        policy(
          {},
          { validate: undefined, generate: { apiVersion: 'kyverno.io/v2', kind: 'PolicyException', name } },
          'maker',
        ),
    ],
    [
      'a global context entry',
      [celPolicy("globalContext.Get('teams', '') != null")],
      (resource) => ({
        apiVersion: 'kyverno.io/v2',
        kind: 'GlobalContextEntry',
        metadata: { name: 'teams' },
        spec: { kubernetesResource: { group: 'example.com', version: 'v1', resource } },
      }),
    ],
    [
      'a CEL policy that generates exceptions',
      [BASELINE],
      (name) => ({
        ...celPolicy('true', {
          validations: undefined,
          validationActions: undefined,
          variables: [
            { name: 'made', expression: `[{"kind": dyn("PolicyException"), "x": dyn("${name}")}]` },
          ],
          generate: [{ expression: "generator.Apply('shop', variables.made)" }],
        }),
        kind: 'GeneratingPolicy',
      }),
    ],
    [
      "a chart of K3s's Helm controller",
      [BASELINE],
      (version) => ({
        ...object('HelmChart', { spec: { chart: 'a', version } }),
        apiVersion: 'helm.cattle.io/v1',
      }),
    ],
    [
      "a constraint's template",
      [{ apiVersion: 'constraints.gatekeeper.sh/v1beta1', kind: 'Guard', metadata: { name: 'a' }, spec: {} }],
      (rego) => ({
        apiVersion: 'templates.gatekeeper.sh/v1',
        kind: 'ConstraintTemplate',
        metadata: { name: 'guard' },
        spec: { crd: { spec: { names: { kind: 'Guard' } } }, targets: [{ rego }] },
      }),
    ],
  ])('is not the same for %s, also against a saved inventory', (_, policies, changing) => {
    const [before, after] = ['x', 'b'].map((value) => [...policies, changing(value)]);
    expect(compare(before, after).direction).toBe('unknown');
    expect(compare(before, [...before, map('other')('x')]).direction).toBe('same');
    const cwd = folderWith({ 'all.yaml': yamlOf(...before) });
    const drift = () => carveoutJson(['diff', 'saved.json'], { cwd }).json.change;
    carveoutJson(['inventory', '--save', 'saved.json'], { cwd });
    expect(drift()).toBe('same');
    writeFileSync(join(cwd, 'all.yaml'), yamlOf(...after));
    expect(drift()).toBe('unknown');
  });

  it('is unknown for a release of Helmfile, and the same for a comment there', () => {
    const side = (text: string) => ({ 'policy.yaml': yamlOf(BASELINE), 'helmfile.yaml': text });
    const release = 'releases: [{ name: a, chart: b/a, version: 1.0.0 }]\n';
    expect(compare(side(release), side(release.replace('1.0', '2.0'))).changes).toMatchObject([
      { opens: 'maybe', summary: expect.stringContaining('helmfile.yaml changed') },
    ]);
    expect(compare(side(release), side(`# Ours.\n${release}`)).direction).toBe('same');
  });

  it('is unknown for another condition around an exception in a Jinja template', () => {
    const side = (condition: string) => ({
      'policy.yaml': yamlOf(BASELINE),
      'exception.yaml': `{% if ${condition} %}\n${yamlOf(exception({ names: ['agent'] }))}{% endif %}\n`,
    });
    expect(compare(side('dev'), side('dev or prod')).direction).toBe('unknown');
    expect(compare(side('dev'), side('dev')).direction).toBe('same');
  });

  it('is a widening where it lets a known workload in', () => {
    const pod = object('Pod', { spec: { containers: [{ name: 'a', image: 'a' }] } });
    const side = (free: string) => [celPolicy(FREE), labelled(free), pod];
    expect(compare(side('x'), side('b'))).toMatchObject({
      direction: 'widened',
      changes: [{ summary: expect.stringContaining('Namespace shop lets in Pod shop/a') }],
    });
  });

  it('points at the Namespace whose new label an unchanged exclude selects', () => {
    const exclude = { any: [{ resources: { namespaceSelector: { matchLabels: { free: 'b' } } } }] };
    const side = (free: string) => [policy(standard('baseline'), { exclude }), labelled(free)];
    const [{ summary, node }] = compare(side('x'), side('b')).changes;
    expect(summary).toContain('The labels of Namespace shop changed.');
    expect(node?.at('kind').value).toBe('Namespace');
  });

  it('lists the workload that a LimitRange lets in', () => {
    const limited = policy({
      pattern: { spec: { containers: [{ resources: { limits: { memory: '?*' } } }] } },
    });
    const pod = object('Pod', { spec: { containers: [{ name: 'app', image: 'app' }] } });
    const range = object('LimitRange', {
      spec: { limits: [{ type: 'Container', default: { memory: '1Gi' } }] },
    });
    expect(compare([limited, pod], [limited, pod, range])).toMatchObject({
      direction: 'widened',
      workloads: [{ before: 'denied', after: 'admitted' }],
    });
    expect(compare([BASELINE, pod], [BASELINE, pod, range]).direction).toBe('same');
  });
});

describe('a change to what runs admission', () => {
  const webhook = (apiGroups: string[], more: object = {}, labels = {}) => [
    BASELINE,
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'signatures', labels },
      webhooks: [{ name: 'a.example.com', rules: [{ apiGroups, resources: ['*'] }], ...more }],
    },
  ];
  const IGNORE = { failurePolicy: 'Ignore' };
  const controller = (name: string, replicas: number) => [
    BASELINE,
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: {
        name: `kyverno-${name}-controller`,
        namespace: 'kyverno',
        labels: { 'app.kubernetes.io/component': `${name}-controller` },
      },
      spec: {
        replicas,
        template: {
          spec: {
            containers: [
              {
                name: 'kyverno',
                image: `reg.kyverno.io/kyverno/${name === 'admission' ? 'kyverno' : `${name}-controller`}:v1.17.1`,
              },
            ],
          },
        },
      },
    },
  ];
  const cleanup = (kind: string) => [
    BASELINE,
    {
      apiVersion: 'kyverno.io/v2',
      kind: 'ClusterCleanupPolicy',
      metadata: { name: 'tidy' },
      spec: { schedule: '0 * * * *', match: { any: [{ resources: { kinds: [kind], names: ['policy'] } }] } },
    },
  ];
  const deleting = (resource: string) => [
    BASELINE,
    {
      apiVersion: 'policies.kyverno.io/v1',
      kind: 'DeletingPolicy',
      metadata: { name: 'tidy' },
      spec: { schedule: '0 * * * *', matchConstraints: { resourceRules: [{ resources: [resource] }] } },
    },
  ];

  it.each([
    ["a webhook's failure policy", webhook(['']), webhook([''], IGNORE), 'changed, and it sends requests'],
    ['a webhook that is removed', webhook(['*']), [BASELINE], 'is gone, and it sends requests'],
    [
      'a webhook that no longer gets Pods',
      webhook(['']),
      webhook(['example.com']),
      'changed, and it sends requests',
    ],
    [
      'Kyverno scaled to 0',
      controller('admission', 3),
      controller('admission', 0),
      'changed, and it decides whether Kyverno runs',
    ],
    [
      'a cleanup of policies',
      [BASELINE],
      cleanup('kyverno.io/v1/ClusterPolicy'),
      'is new, and it deletes policies',
    ],
    ['the same in CEL', [BASELINE], deleting('validatingpolicies'), 'is new, and it deletes policies'],
  ])('is unknown for %s', (_, before, after, words) => {
    expect(compare(before, after)).toMatchObject({
      direction: 'unknown',
      changes: [{ summary: expect.stringContaining(words) }],
    });
    expect(compare(after, before).direction).toBe('unknown');
  });

  it.each([
    ["an operator's webhook for its own kinds", webhook(['example.com']), webhook(['example.com'], IGNORE)],
    [
      'a new certificate and chart label',
      webhook(['']),
      webhook([''], { clientConfig: { caBundle: 'YQ==' } }, { chart: 'b' }),
    ],
    ['fewer replicas', controller('admission', 3), controller('admission', 1)],
    ['another controller scaled to 0', controller('reports', 1), controller('reports', 0)],
    ['a cleanup of NetworkPolicies', [BASELINE], cleanup('NetworkPolicy')],
    ['a cleanup of exceptions', [BASELINE], deleting('policyexceptions')],
  ])('is the same for %s', (_, before, after) => {
    expect(compare(before, after).direction).toBe('same');
  });

  it('is unknown for a chart that is trusted to hold no policy, and is scaled to 0', () => {
    const side = (replicas: number) => ({
      '.carveout.yaml': 'version: 1\nhelm: { assumeNoPolicy: [kyverno] }\n',
      'policy.yaml': yamlOf(BASELINE),
      'release.yaml': yamlOf({
        apiVersion: 'helm.toolkit.fluxcd.io/v2',
        kind: 'HelmRelease',
        metadata: { name: 'kyverno', namespace: 'kyverno' },
        spec: {
          chart: {
            spec: {
              chart: 'kyverno',
              version: '3.7.1',
              sourceRef: { kind: 'HelmRepository', name: 'kyverno' },
            },
          },
          values: { admissionController: { replicas } },
        },
      }),
    });
    expect(compare(side(3), side(2)).direction).toBe('same');
    expect(compare(side(3), side(0)).direction).toBe('unknown');
  });
});
