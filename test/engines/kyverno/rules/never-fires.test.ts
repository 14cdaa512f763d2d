import { describe, expect, it } from 'vitest';
import { applyFix, findingsOf } from '../../../support/check';
import { snapshotOf } from '../../../support/workspace';
import { yamlOf } from '../../../support/yaml';

const found = (rule: string, ...objects: object[]) =>
  findingsOf(
    snapshotOf(Object.fromEntries(objects.map((object, index) => [`${index}.yaml`, yamlOf(object)]))),
  )
    .filter((finding) => finding.rule === rule)
    .map(({ severity, message }) => `${severity}: ${message}`);

const validate = { failureAction: 'Enforce', pattern: { spec: { '=(hostPID)': false } } };
const any = (resources: object) => ({ any: [{ resources }] });
const policy = (rule: object = {}, spec: object = {}) => ({
  apiVersion: 'kyverno.io/v1',
  kind: 'ClusterPolicy',
  metadata: { name: 'guard' },
  spec: { ...spec, rules: [{ name: 'check', match: any({ kinds: ['Pod'] }), validate, ...rule }] },
});
const exception = (resources: object, name = 'sensor') => ({
  apiVersion: 'kyverno.io/v2',
  kind: 'PolicyException',
  metadata: { name, namespace: 'watch' },
  spec: {
    exceptions: [{ policyName: 'guard', ruleNames: ['check'] }],
    match: any({ kinds: ['Pod'], namespaces: ['watch'], ...resources }),
  },
});
const pod = (name: string, hostPID = false) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'watch' },
  spec: { hostPID, containers: [{ name: 'main', image: 'example.com/main:1' }] },
});
const release = (values: object = {}, chart = 'kyverno') => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: chart, namespace: 'kyverno' },
  spec: { chart: { spec: { chart, version: '3.7.1' } }, values },
});
const celPolicy = (resource: string, expression: string) => ({
  apiVersion: 'policies.kyverno.io/v1',
  kind: 'ValidatingPolicy',
  metadata: { name: 'guard' },
  spec: {
    validationActions: ['Deny'],
    matchConstraints: {
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: [resource] },
      ],
    },
    validations: [{ expression }],
  },
});
const one = (text: string) => [expect.stringContaining(text)];

describe('a rule behind a filter', () => {
  const filtered = (resources: object, ...more: object[]) =>
    found('kyverno-policy-filtered', policy({ match: any(resources) }), ...more);

  it('is reported by its kind or its namespace', () => {
    expect(filtered({ kinds: ['ReplicaSet'] }, release())).toEqual(
      one("warning: Kyverno's default filter [ReplicaSet,*,*]"),
    );
    expect(filtered({ kinds: ['Pod'], namespaces: ['kube-system'] }, release())).toEqual(
      one('every Pod in kube-system'),
    );
    expect(
      filtered({ kinds: ['Secret'] }, release({ config: { resourceFiltersInclude: ['[Secret,*,*]'] } })),
    ).toEqual(one('Remove the filter'));
    expect(filtered({ kinds: ['Node'] })).toEqual(one('info: '));
  });

  it('is quiet while some request gets through, or a scan reports it', () => {
    expect(filtered({ kinds: ['Deployment', 'ReplicaSet'] }, release())).toEqual([]);
    expect(filtered({ kinds: ['Pod'], namespaces: ['kube-*'] }, release())).toEqual([]);
    const audit = policy({
      match: any({ kinds: ['Node'] }),
      validate: { ...validate, failureAction: 'Audit' },
    });
    expect(found('kyverno-policy-filtered', audit, release())).toEqual([]);
  });
});

describe('an exception to a rule for a subresource', () => {
  const outside = (kind: string, resources: object) =>
    found('kyverno-outside-policy', policy({ match: any({ kinds: [kind] }) }), exception(resources));

  it('must name the subresource, and no name of a connection', () => {
    expect(outside('Deployment/scale', { kinds: ['Deployment'] })).toEqual(one('list Deployment/scale'));
    expect(outside('Pod/attach', { kinds: ['Pod/attach'], names: ['shell'] })).toEqual(one('request.name'));
    expect(outside('Pod/attach', { kinds: ['Pod/attach'] })).toEqual([]);
    expect(outside('Pod/ephemeralcontainers', { kinds: ['Pod'] })).toEqual([]);
  });
});

describe('an exclude or an allow-list', () => {
  const unlimited = (rule: object) => found('kyverno-no-namespace-limit', policy(rule));
  const notNamed = { key: '{{ request.object.metadata.name }}', operator: 'AnyNotIn', value: ['helper-*'] };
  const notIn = { key: '{{ request.namespace }}', operator: 'NotEquals', value: 'storage' };

  it('needs a namespace beside a name or a label', () => {
    expect(unlimited({ exclude: any({ selector: { matchLabels: { skip: 'always' } } }) })).toEqual(
      one('warning: This exclude'),
    );
    expect(unlimited({ preconditions: { all: [notIn, notNamed] } })).toEqual(one('any Pod named helper-*'));
    const values = {
      validationFailureAction: 'Enforce',
      policyExclude: { 'disallow-host-path': any({ names: ['helper-*'] }) },
    };
    expect(found('kyverno-no-namespace-limit', release(values, 'kyverno-policies'))).toEqual(
      one('skips disallow-host-path'),
    );
  });

  it.each([
    { exclude: any({ namespaces: ['storage'] }) },
    { exclude: any({ kinds: ['Job'] }) },
    {
      exclude: { all: [{ resources: { names: ['helper-*'] } }, { resources: { namespaces: ['storage'] } }] },
    },
    { exclude: any({ names: ['helper-*'] }), match: any({ kinds: ['Pod'], namespaces: ['storage'] }) },
    { exclude: any({ names: ['system:*'] }), match: any({ kinds: ['ClusterRole'] }) },
    { preconditions: { any: [notIn, notNamed] } },
  ])('is limited in %j', (rule) => {
    expect(unlimited(rule)).toEqual([]);
  });

  it('gets the checks of kinds, names and contradictions', () => {
    expect(found('kyverno-unknown-kind', policy({ exclude: any({ kinds: ['daemonsets'] }) }))).toEqual(
      one('Use "DaemonSet"'),
    );
    expect(found('kyverno-impossible-name', policy({ exclude: any({ namespaces: ['^kube-.*'] }) }))).toEqual(
      one('Use "kube-*"'),
    );
    expect(found('kyverno-unknown-kind', policy({ match: any({ kinds: ['PolicyExceptions'] }) }))).toEqual(
      one('Use "PolicyException"'),
    );
    const both = { all: ['a', 'b'].map((name) => ({ resources: { namespaces: [name] } })) };
    expect(found('kyverno-contradictory-match', policy({ exclude: both }))).toEqual(
      one('this exclude does nothing'),
    );
  });
});

describe('a controller that may not read', () => {
  const lacks = (object: object) => found('kyverno-missing-permission', object, release());
  const lookup = (urlPath: string, more = {}) =>
    policy({ context: [{ name: 'found', apiCall: { urlPath, ...more } }] });

  it('what a scan lists', () => {
    const match = any({ kinds: ['Secret'] });
    expect(lacks(policy({ match }))).toEqual(one('reports controller may not get, list or watch secrets'));
    expect([policy(), policy({ match }, { background: false })].flatMap(lacks)).toEqual([]);
    expect(lacks(celPolicy('secrets', 'true'))).toEqual(one('background scan'));
  });

  it('what an expression looks up', () => {
    const secret = '/api/v1/namespaces/{{ request.namespace }}/secrets/{{ request.object.metadata.name }}';
    expect(lacks(lookup(secret))).toEqual(one('admission controller may not get secrets'));
    expect(lacks(lookup('/apis/example.com/v1/pools'))).toEqual([
      expect.stringMatching(/^info: .*may not list pools.example.com/),
    ]);
    expect(lacks(celPolicy('pods', 'resource.List("v1", "secrets", "shop").items.size() > 0'))).toEqual(
      one('may not list secrets'),
    );
    expect(
      [
        lookup('/api/v1/namespaces/{{ request.namespace }}'),
        lookup('/api/v1/pods'),
        lookup(secret, { default: '' }),
      ].flatMap(lacks),
    ).toEqual([]);
  });
});

describe('a name pattern', () => {
  const frees = (...objects: object[]) =>
    found('kyverno-frees-others', policy(), pod('sensor', true), ...objects);
  const wide = exception({ names: ['sensor*'] });

  it('is reported where it frees another workload, and narrowed', () => {
    expect(frees(wide, pod('sensor-ui'))).toEqual(one('Pod watch/sensor-ui, which does not need it'));
    expect(frees(wide, pod('sensor-b', true), exception({ names: ['sensor-b'] }, 'own'))).toEqual(
      one('an exception of its own'),
    );
    const files = {
      'e.yaml': yamlOf(wide),
      'all.yaml': [policy(), pod('sensor', true), pod('sensor-ui')].map((each) => yamlOf(each)).join('---\n'),
    };
    expect(applyFix(files, 'kyverno-frees-others')['e.yaml']).toBe(
      files['e.yaml'].replace('sensor*', 'sensor'),
    );
  });

  it('is reported as a prefix in CEL', () => {
    const spec = {
      policyRefs: [{ name: 'guard', kind: 'ValidatingPolicy' }],
      matchConditions: [
        {
          name: 'own',
          expression: "object.metadata.namespace == 'watch' && object.metadata.name.startsWith('sensor')",
        },
      ],
    };
    const cel = {
      apiVersion: 'policies.kyverno.io/v1',
      kind: 'PolicyException',
      metadata: wide.metadata,
      spec,
    };
    const guard = celPolicy('pods', '!object.spec.?hostPID.orValue(false)');
    expect(found('kyverno-frees-others', guard, cel, pod('sensor', true), pod('sensor-ui'))).toEqual(
      one('The prefix "sensor"'),
    );
  });

  it('is ordinary otherwise', () => {
    expect(frees(wide, pod('sensor-b', true), pod('web'))).toEqual([]);
    expect(frees(exception({ names: ['*'] }), pod('web'))).toEqual([]);
  });
});

describe('a value that the chart does not read', () => {
  it.each([
    ['kyverno', { policyExceptions: { enabled: true } }, 'Use features.policyExceptions'],
    [
      'kyverno',
      { resourceFiltersIncludeNamespaces: ['storage'] },
      'Use config.resourceFiltersIncludeNamespaces',
    ],
    [
      'kyverno-policies',
      { policyType: 'ClusterPolicy', vpolExclude: { excludeNamespaces: ['logs'] } },
      'vpolExclude',
    ],
    [
      'kyverno-policies',
      { policyExclude: { 'disallow-hostpath': any({ namespaces: ['logs'] }) } },
      'Use disallow-host-path',
    ],
  ])('is reported in %s: %j', (chart, values, text) => {
    expect(found('kyverno-unread-value', release(values, chart))).toEqual(one(text));
  });

  it('includes a namespace whose filter is taken away though it has none', () => {
    const idle = (name: string) =>
      found('kyverno-dead-filter', release({ config: { resourceFiltersExcludeNamespaces: [name] } }));
    expect(['storage', 'kube-system'].map(idle)).toEqual([one('resourceFiltersIncludeNamespaces'), []]);
  });

  it("is not one that is left at the chart's empty default", () => {
    expect(
      found(
        'kyverno-unread-value',
        release({ policyType: 'ValidatingPolicy', policyExclude: {} }, 'kyverno-policies'),
      ),
    ).toEqual([]);
  });
});

describe("a filter on Kyverno's own reports", () => {
  it('gets advice only where a policy asks for them', () => {
    const filtering = release({ config: { resourceFiltersInclude: ['[PolicyReport,*,*]'] } });
    expect(found('kyverno-wide-filter', filtering)).toEqual([]);
    expect(
      found('kyverno-wide-filter', filtering, policy({ match: any({ kinds: ['PolicyReport'] }) })),
    ).toHaveLength(1);
  });
});

describe('a denial', () => {
  const blocked = (...objects: object[]) => found('workload-blocked', ...objects);
  const unplaced = { ...pod('sensor', true), metadata: { name: 'sensor' } };

  it('is a warning under a policy that is there, and names what would lift it', () => {
    expect(blocked(policy(), pod('sensor', true))).toEqual([
      expect.stringMatching(/^warning: .*A PolicyException for guard would lift it/),
    ]);
    expect(
      blocked(release({ validationFailureAction: 'Enforce' }, 'kyverno-policies'), pod('sensor', true)),
    ).toEqual(one('warning: '));
    expect(blocked(policy(), unplaced)).toEqual(one('warning: '));
  });

  it('says why the exception that is meant for it falls short', () => {
    const exact = exception({ names: ['sensor'], kinds: ['Deployment'] });
    expect(blocked(policy(), pod('sensor', true), exact)).toEqual(
      one('watch/sensor is meant to lift it, but does not apply: kinds lists "Deployment"'),
    );
  });

  it('advises no exception for an error that comes before exceptions', () => {
    const preconditions = {
      all: [{ key: '{{ request.object.metadata.labels.tier }}', operator: 'Equals', value: 'a' }],
    };
    const cel = celPolicy('pods', 'true');
    const matchConditions = [{ name: 'tier', expression: "object.metadata.labels.tier == 'a'" }];
    const messages = [policy({ preconditions }), { ...cel, spec: { ...cel.spec, matchConditions } }].flatMap(
      (each) => blocked(each, pod('sensor')),
    );
    expect(messages).toEqual([
      expect.stringMatching(/No exception can lift guard, whose preconditions end in an error/),
      expect.stringMatching(/No exception can lift \S+, whose matchConditions end in an error/),
    ]);
    expect(messages.join()).not.toMatch(/would lift|carveout suggest/);
  });

  it('is an info under an assumed policy or a guessed namespace', () => {
    const other = exception({ names: ['other'] });
    const named = {
      ...other,
      spec: {
        ...other.spec,
        exceptions: [{ policyName: 'disallow-host-namespaces', ruleNames: ['host-namespaces'] }],
      },
    };
    expect(blocked(named, pod('sensor', true))).toEqual(one('info: '));
    expect(blocked(policy({ exclude: any({ namespaces: ['watch'] }) }), unplaced)).toEqual(one('info: '));
  });
});

describe('a policy of a CEL kind', () => {
  const withSpec = (resource: string, spec: object, constraints: object = {}) => {
    const base = celPolicy(resource, 'true');
    return {
      ...base,
      spec: { ...base.spec, matchConstraints: { ...base.spec.matchConstraints, ...constraints }, ...spec },
    };
  };
  const inNamespace = (name: string) => ({
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
  });
  const when = (...expressions: string[]) => ({
    matchConditions: expressions.map((expression, index) => ({ name: `c${index}`, expression })),
  });

  it.each([
    [
      'a filtered kind',
      withSpec('nodes', {}),
      /^warning: .*\[Node,\*,\*\] drops all nodes, and policy guard never/,
    ],
    [
      'a filtered namespace',
      withSpec('pods', {}, inNamespace('kube-public')),
      /drops all pods in kube-public/,
    ],
  ])('never runs for %s', (_, object, message) => {
    expect(found('kyverno-policy-filtered', object, release())).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    ['another kind', withSpec('pods', {})],
    ['another namespace', withSpec('pods', {}, inNamespace('shop'))],
    ['a background audit', withSpec('nodes', { validationActions: ['Audit'] })],
    ['the API server', withSpec('nodes', { autogen: { validatingAdmissionPolicy: { enabled: true } } })],
  ])('runs for %s', (_, object) => {
    expect(found('kyverno-policy-filtered', object, release())).toEqual([]);
  });

  const excluded = { apiGroups: [''], apiVersions: ['v1'], operations: ['*'], resources: ['pods'] };
  it.each([
    [withSpec('pods', when("!(object.metadata.name in ['a', 'b'])")), 'warning', 'a or b'],
    [
      withSpec('pods', when("!object.metadata.name.startsWith('a-') && request.namespace != 'ops'")),
      'warning',
      'a-*',
    ],
    [withSpec('pods', {}, { excludeResourceRules: [{ ...excluded, resourceNames: ['a'] }] }), 'warning', 'a'],
    [withSpec('pods', { ...when("object.metadata.name != 'a'"), validationActions: ['Audit'] }), 'info', 'a'],
  ])('spares a name in every namespace (%#)', (object, severity, names) => {
    expect(found('cel-no-namespace-limit', object)).toEqual([
      expect.stringContaining(
        `${severity}: This has no namespace limit, so any object named ${names} skips guard`,
      ),
    ]);
  });

  it.each([
    withSpec('pods', when("!(object.metadata.name == 'a' && request.namespace == 'ops')")),
    withSpec('pods', when("object.metadata.name != 'a'", "request.namespace == 'ops'")),
    withSpec('pods', when("object.metadata.name != 'a'"), inNamespace('ops')),
    withSpec('pods', when("object.metadata.name == 'a'")),
    withSpec('namespaces', when("object.metadata.name != 'a'")),
  ])('spares a name only where it is meant to (%#)', (object) => {
    expect(found('cel-no-namespace-limit', object)).toEqual([]);
  });
});
