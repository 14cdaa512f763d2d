import type { Random } from '../../support/random';

const API = 'policies.kyverno.io/v1';
const IMAGES = ['nginx:1.27', 'redis', 'registry.example.com/team/app:2.0', 'busybox:latest'];
const NAMES = ['agent', 'agent-db', 'web'];
const CAPABILITIES = ['NET_ADMIN', 'SYS_TIME', 'CHOWN'];

export const NAMESPACES = ['delta', 'echo', 'foxtrot'].map((name, at) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: {
    name,
    labels: { 'kubernetes.io/metadata.name': name, ...[{ tier: 'infra' }, { tier: 'apps' }, {}][at] },
  },
}));

const VALIDATIONS = [
  'variables.all.all(c, !c.?securityContext.?privileged.orValue(false))',
  'variables.all.all(c, c.image in exceptions.allowedImages || !c.?securityContext.?privileged.orValue(false))',
  "variables.all.all(c, c.?securityContext.?capabilities.?add.orValue([]).all(x, x == 'CHOWN' || x in exceptions.allowedValues))",
  'object.spec.containers.all(c, !c.securityContext.privileged)',
  '!has(object.spec.hostNetwork) || !object.spec.hostNetwork',
  'object.?spec.?hostNetwork.orValue(false) == false',
  "variables.all.all(c, image(c.image).tag() != 'latest')",
  "variables.all.exists(c, c.image.matches('^(?i)NGINX:[0-9.]+$'))",
  "variables.all.all(i, c, i == 0 || quantity(c.?resources.?limits.?memory.orValue('0')).isLessThan(quantity('1Gi')))",
  "object.metadata.labels.team != 'b'",
  "object.metadata.?labels[?'team'].hasValue()",
  "object.metadata.namespace != 'echo'",
  "variables.all.map(c, c.image.split(':')[0]).distinct().size() == size(variables.all)",
];

function condition(random: Random, depth = 0): string {
  if (depth < 2 && random.chance(0.25))
    return `${random.pick(['', '', '!'])}(${condition(random, depth + 1)} ${random.pick(['&&', '||'])} ${condition(random, depth + 1)})`;
  const [namespace, name] = [random.pick(NAMESPACES).metadata.name, random.pick(NAMES)];
  return random.pick([
    `object.metadata.namespace == '${namespace}'`,
    `request.namespace in ['${namespace}', 'echo']`,
    `namespaceObject.metadata.name != '${namespace}'`,
    `object.metadata.name.startsWith('${name}')`,
    `request.name.startsWith('${name}-')`,
    `object.metadata.name.matches('^${name}-[0-9]+$')`,
    `object.kind == '${random.pick(['Pod', 'Deployment'])}'`,
    "request.operation == 'CREATE' && request.kind.kind != 'Job'",
    "request.resource.resource in ['pods', 'cronjobs']",
    "object.metadata.labels['team'] == 'a'",
    "object.metadata.?labels.?team.orValue('') == 'a'",
    "has(object.metadata.labels) && 'team' in object.metadata.labels",
    "namespaceObject.metadata.labels.tier == 'infra'",
    "object.spec.containers.exists(c, c.image.startsWith('nginx'))",
    "request.?userInfo.?username.orValue('') == ''",
    'oldObject == null',
    'true',
  ]);
}

function conditions(random: Random, min: number, max: number) {
  return random.times(min, max, (at) => ({ name: `when-${at}`, expression: condition(random) }));
}

function maybe(random: Random, probability: number, fields: object) {
  return random.chance(probability) ? fields : {};
}

export function randomPolicy(random: Random, name: string) {
  const pods = {
    apiGroups: [''],
    apiVersions: ['v1'],
    operations: random.pick([['CREATE', 'UPDATE'], ['CREATE'], ['*']]),
    resources: ['pods'],
  };
  const apps = {
    apiGroups: [random.pick(['apps', '*'])],
    apiVersions: ['*'],
    operations: [random.pick(['CREATE', 'UPDATE'])],
    resources: [random.pick(['deployments', '*', 'pods/*'])],
  };
  const isNamespaced = random.chance(0.12);
  return {
    apiVersion: API,
    kind: isNamespaced ? 'NamespacedValidatingPolicy' : 'ValidatingPolicy',
    metadata: { name, ...(isNamespaced ? { namespace: 'delta' } : {}) },
    spec: {
      validationActions: ['Deny'],
      ...maybe(random, 0.3, { failurePolicy: random.pick(['Ignore', 'Fail']) }),
      ...maybe(random, 0.15, {
        autogen: { podControllers: { controllers: random.some(['deployments', 'cronjobs', 'jobs'], 0, 2) } },
      }),
      matchConstraints: {
        resourceRules: random.chance(0.85) ? [pods] : [pods, apps],
        ...maybe(random, 0.1, {
          namespaceSelector: random.pick([
            {},
            { matchLabels: { tier: 'infra' } },
            { matchExpressions: [{ key: 'tier', operator: 'DoesNotExist' }] },
          ]),
        }),
        ...maybe(random, 0.08, { objectSelector: { matchLabels: { team: 'a' } } }),
        ...maybe(random, 0.05, {
          excludeResourceRules: [{ ...pods, resourceNames: ['agent-0', 'web-1', 'web-2'] }],
        }),
      },
      ...maybe(random, 0.2, { matchConditions: conditions(random, 1, 2) }),
      variables: [
        { name: 'all', expression: 'object.spec.containers + object.spec.?initContainers.orValue([])' },
      ],
      validations: random.some(VALIDATIONS, 1, 2).map((expression) => ({ expression })),
    },
  };
}

export function randomExceptions(random: Random, { kind, metadata: { name } }: any) {
  return random.times(0, 3, (at) => ({
    apiVersion: random.pick([API, `${API}beta1`]),
    kind: 'PolicyException',
    metadata: {
      name: `${name}-${at}`,
      namespace: 'exceptions',
      ...maybe(random, 0.3, { labels: { 'polex.kyverno.io/priority': String(random.between(0, 3)) } }),
    },
    spec: {
      policyRefs: [
        { name: random.chance(0.05) ? '*' : name, kind: random.chance(0.05) ? 'ValidatingPolicy' : kind },
      ],
      matchConditions: conditions(random, 0, 2),
      ...maybe(random, 0.25, { images: random.some(IMAGES, 0, 3) }),
      ...maybe(random, 0.15, { allowedValues: random.some(CAPABILITIES, 0, 2) }),
      ...maybe(random, 0.25, { reportResult: random.pick(['pass', 'skip']) }),
    },
  }));
}

export function randomWorkload(random: Random, serial: number) {
  const container = (name: string) => ({
    name,
    image: random.pick(IMAGES),
    ...maybe(random, 0.6, {
      securityContext: {
        ...maybe(random, 0.7, { privileged: random.chance(0.6) }),
        ...maybe(random, 0.4, { capabilities: { add: random.some(CAPABILITIES, 1, 2) } }),
      },
    }),
    ...maybe(random, 0.4, { resources: { limits: { memory: random.pick(['512Mi', '2G', '1Gi']) } } }),
  });
  const labels = () =>
    maybe(random, 0.7, { labels: random.pick([{ team: 'a' }, { team: 'b' }, { app: 'x' }]) });
  const spec = {
    containers: random.times(1, 2, (at) => container(`main-${at}`)),
    ...maybe(random, 0.3, { initContainers: [container('init')] }),
    ...maybe(random, 0.3, { hostNetwork: random.chance(0.7) }),
  };
  const template = { template: { metadata: labels(), spec } };
  const [apiVersion, kind, body] = random.pick<[string, string, object]>([
    ['v1', 'Pod', spec],
    ['v1', 'Pod', spec],
    ['v1', 'Pod', spec],
    ['apps/v1', random.pick(['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet']), template],
    ['apps/v1', 'Deployment', template],
    ['batch/v1', 'Job', template],
    ['batch/v1', 'CronJob', { schedule: '0 * * * *', jobTemplate: { spec: template } }],
    ['v1', 'ReplicationController', template],
  ]);
  return {
    apiVersion,
    kind,
    metadata: {
      name: `${random.pick(NAMES)}-${serial}`,
      namespace: random.pick(NAMESPACES).metadata.name,
      ...labels(),
    },
    spec: body,
  };
}
