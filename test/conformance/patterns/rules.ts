import type { Random } from '../../support/random';
import { CAPABILITIES, CONTAINER_NAMES, LABEL_VALUES, QUANTITIES, sparse } from './resources';

const ORDERINGS = ['GreaterThan', 'GreaterThanOrEquals', 'LessThan', 'LessThanOrEquals'];
const SETS = ['AnyIn', 'AllIn', 'AnyNotIn', 'AllNotIn'];
const OPERATORS = [
  'Equals',
  'Equals',
  'NotEquals',
  'NotEquals',
  ...SETS,
  ...SETS,
  ...ORDERINGS,
  ...ORDERINGS.map((name) => `Duration${name}`),
];

const NUMBERS = [0, 1, 2, 30, 80, 1000, 1.5, '2', '80', '1-100', '1m', '0'];
const WORDS = [
  ...LABEL_VALUES,
  'w*',
  '?*',
  '*',
  '1-5',
  '1m-5m',
  3,
  true,
  '["web","db"]',
  ['web', 'db'],
  ['3', 10],
  ['d*'],
  [],
];
const NAMES = [['app', 'agent'], CONTAINER_NAMES, 'a*', 'app', ['*'], []];
const IMAGE_VALUES = [
  'nginx*',
  ['*:latest', 'ghcr.io/*'],
  'docker.io',
  ['docker.io', 'ghcr.io'],
  'latest',
  'nginx',
];
const CAPABILITY_VALUES = [CAPABILITIES.slice(1), ['NET_*'], 'ALL', ['ALL', ''], []];
const BOOLEANS = [true, false, 'true', 'false', [true]];

type Operands = [expression: string, values: any[]];

const OF_OBJECT: Operands[] = [
  ['request.object.metadata.labels.app', WORDS],
  ['request.object.metadata.labels.tier', WORDS],
  [`request.object.metadata.labels.tier || ''`, WORDS],
  [`request.object.metadata.labels."example.com/size" || '0'`, [...WORDS, ...QUANTITIES]],
  [`request.object.metadata.annotations."example.com/note" || ''`, WORDS],
  [`split(request.object.metadata.annotations."example.com/note" || '', ',')`, WORDS],
  ['request.object.metadata.labels.tier || request.object.metadata.labels.other', WORDS],
  ['request.object.metadata.labels.app && request.object.metadata.labels.tier', WORDS],
  ['request.object.metadata.labels | keys(@) | sort(@)', [['app'], ['app', 'tier'], 'example.com/*']],
  ['request.object.metadata.labels.*', [['web', 'db'], ['?*']]],
  ['length(request.object.metadata.labels.*)', NUMBERS],
  ['to_number(request.object.metadata.labels.app)', NUMBERS],
  ['to_upper(request.object.metadata.labels.app)', ['WEB', 'D*']],
  [`label_match(\`{"app": "web"}\`, request.object.metadata.labels)`, BOOLEANS],
  [`items(request.object.metadata.labels, 'k', 'v')[?v == 'web'].k`, [['app'], ['tier']]],
  [`semver_compare(request.object.metadata.labels.app, '>=1.2.0 <2.0.0 || 3.x')`, BOOLEANS],
  ['request.namespace', ['team-*', 'other']],
  ['request.operation', ['CREATE', ['CREATE', 'UPDATE'], 'DELETE']],
  ['request.object.kind', ['Pod', ['Deployment', 'CronJob']]],
  ['request.object.spec.hostNetwork', BOOLEANS],
  ['request.object.spec.hostNetwork || `false`', BOOLEANS],
  ['!(request.object.spec.hostNetwork)', BOOLEANS],
  ['request.object.spec.terminationGracePeriodSeconds || `30`', NUMBERS],
  ['request.object.spec.terminationGracePeriodSeconds > `20`', BOOLEANS],
  ['request.object.spec.securityContext.runAsUser == `0`', BOOLEANS],
  ['not_null(request.object.spec.securityContext.runAsUser, `5`)', NUMBERS],
  ['length(request.object.spec.containers)', NUMBERS],
  ['length(request.object.spec.volumes)', NUMBERS],
  ['request.object.spec.volumes[] || `[]` | length(@)', NUMBERS],
  ['request.object.spec.volumes[0].name', ['data-0', 'x']],
  ['request.object.spec.volumes[*].hostPath.path', [['/var/*'], '/etc/']],
  ['request.object.spec.volumes[?hostPath].path_canonicalize(hostPath.path)', [['/var/*'], '/etc']],
  [`request.object.spec.volumes[].keys(@)[] || ''`, [['name', 'emptyDir', '']]],
  ['request.object.spec.containers[].name', NAMES],
  ['request.object.spec.containers[-1].name', NAMES],
  ['request.object.spec.containers[1:].name', NAMES],
  ['request.object.spec.containers[2].name', NAMES],
  ['sort_by(request.object.spec.containers, &name)[0].name', NAMES],
  [`join('-', request.object.spec.containers[*].name)`, ['app*', '*-*']],
  ['request.object.spec.[initContainers, containers][].image', IMAGE_VALUES],
  ['request.object.spec.containers[].securityContext.capabilities.add[]', CAPABILITY_VALUES],
  ['request.object.spec.containers[].ports[].containerPort', [[80, 443], '1-1024', 80, ['80*']]],
  ['request.object.spec.containers[].securityContext.runAsUser', [[0, 1000], '1-70000']],
  ['request.object.spec.containers[].ports[?hostPort > `0`][] | length(@)', NUMBERS],
  ['contains(request.object.spec.containers[].ports[].containerPort, `80`)', BOOLEANS],
  ['sum(request.object.spec.containers[].resources.limits.memory)', QUANTITIES],
  ['images.containers.*.registry', IMAGE_VALUES],
  ['images.containers.app.tag', IMAGE_VALUES],
];

const OF_CONTAINER: Operands[] = [
  ['element.name', NAMES],
  ['element.image', IMAGE_VALUES],
  ['elementIndex', NUMBERS],
  ['image_normalize(element.image)', ['docker.io/nginx:latest', 'docker.io/*', 'ghcr.io/*']],
  ['images.containers."{{ element.name }}".name', ['nginx', 'a*']],
  [`regex_match('^[a-z]+:\\d', element.image)`, BOOLEANS],
  [`regex_replace_all('^([^:]+):.*$', element.image, '\${1}')`, IMAGE_VALUES],
  [`contains(element.image, ':')`, BOOLEANS],
  [`starts_with(element.imagePullPolicy, 'A')`, BOOLEANS],
  ['element.securityContext.privileged', BOOLEANS],
  ['element.securityContext.runAsUser || `0`', NUMBERS],
  ['element.securityContext.capabilities.drop[] || `[]`', CAPABILITY_VALUES],
  ['element.resources.limits.memory', QUANTITIES],
  [`multiply(element.resources.limits.cpu || '1', \`1.5\`)`, QUANTITIES],
  [`divide(element.resources.limits.memory || '1Gi', \`3\`)`, QUANTITIES],
  [`subtract(element.resources.limits.memory || '1Gi', '100m')`, QUANTITIES],
];

function condition(random: Random, pool: Operands[], operators: string[]) {
  const [expression, values] = random.pick(pool);
  const variable =
    random.chance(0.06) && !expression.endsWith('.*') && !expression.includes('.*.')
      ? `w{{ ${expression} }}`
      : `{{ ${expression} }}`;
  const [key, value] = random.chance(0.85)
    ? [variable, random.pick(values)]
    : [random.pick(values), variable];
  return { key, operator: random.pick(operators), value };
}

export function randomConditions(random: Random, pool = OF_OBJECT) {
  const some = () => random.times(1, 2, () => condition(random, pool, OPERATORS));
  return random.pick([
    () => ({ all: some() }),
    () => ({ any: some() }),
    () => ({ any: some() }),
    () => ({ any: some(), all: some() }),
  ])();
}

const SIZES = ['<=1Gi', '>500m', '100m-1', '1!-2', '?*', '1Gi', '>=1 & <2G', 1, '*'];
const COUNTS = ['>0', 0, 80, '80', '1-1024', '0!-100', '!0', '<1000 | >60000', '8*', '?*', null];
const FLAGS = [false, true, 'false', '!true', '*'];
const TAGS = [
  'web',
  '?*',
  '*',
  'web | db',
  '!db',
  '>5',
  '<=2m',
  '1Gi',
  '3',
  '{{ request.object.metadata.labels.app }}',
];

/** Lists of choices are leaves; `each` is a list of maps. */
const CONTAINER = {
  name: ['a*', '!proxy', '*', 'app | agent'],
  image: ['*:*', '!*:latest', 'nginx* | ghcr.io/*', '*:latest'],
  imagePullPolicy: ['Always', '?*'],
  args: [['--*'], ['!--debug'], '?*'],
  ports: { each: { containerPort: COUNTS, hostPort: [...COUNTS] } },
  resources: { limits: { cpu: SIZES, memory: SIZES } },
  securityContext: {
    privileged: FLAGS,
    runAsUser: COUNTS,
    capabilities: { add: [['NET_*'], ['!NET_ADMIN']], drop: [['ALL']] },
  },
};
const POD_SPEC = {
  containers: { each: CONTAINER },
  initContainers: { each: CONTAINER },
  hostNetwork: FLAGS,
  terminationGracePeriodSeconds: COUNTS,
  securityContext: { runAsUser: COUNTS, supplementalGroups: ['>0', ['1-100']] },
  volumes: { each: { name: ['data-0', 'data-?'], hostPath: { path: ['/var/*', '!/etc*'] } } },
};
const METADATA = {
  labels: { app: TAGS, tier: TAGS, 'example.com/*': TAGS },
  annotations: { '*/note': TAGS },
};

function pattern(random: Random, model: any): any {
  if (Array.isArray(model)) return random.pick(model);
  if (model.each) return [pattern(random, model.each)];
  const entries = random.some(Object.keys(model), 1, 3).map((key) => {
    const marks = ['', '', '', '=', '=', '=', '=', '(', '<', 'X', ...(model[key].each ? ['^', '^'] : [])];
    const mark = random.pick(marks);
    return [
      mark ? `${mark.replace('(', '')}(${key})` : key,
      mark === 'X' ? 'null' : pattern(random, model[key]),
    ];
  });
  return Object.fromEntries(entries);
}

function podPattern(random: Random) {
  const metadata = () => ({ metadata: pattern(random, METADATA) });
  return random.chance(0.15)
    ? metadata()
    : { spec: pattern(random, POD_SPEC), ...(random.chance(0.15) ? metadata() : {}) };
}

function loop(random: Random) {
  const ports = {
    list: 'element.ports',
    deny: {
      conditions: randomConditions(random, [
        ['element.hostPort', NUMBERS],
        ['element0.name', NAMES],
        ['elementIndex1', NUMBERS],
      ]),
    },
  };
  return {
    list: random.pick(
      ['containers', 'initContainers', '[initContainers, containers][]', 'containers[?ports]'].map(
        (list) => `request.object.spec.${list}`,
      ),
    ),
    ...sparse(random, 0.25, { preconditions: () => randomConditions(random, OF_CONTAINER) }),
    ...random.pick<() => object>([
      () => ({ deny: { conditions: randomConditions(random, OF_CONTAINER) } }),
      () => ({ deny: { conditions: randomConditions(random, OF_CONTAINER) } }),
      () => ({ pattern: pattern(random, CONTAINER) }),
      () => ({ anyPattern: random.times(2, 2, () => pattern(random, CONTAINER)) }),
      () => ({ elementScope: false, pattern: podPattern(random) }),
      () => ({ foreach: [ports] }),
    ])(),
  };
}

export function randomRuleBody(random: Random) {
  const [jmesPath, values] = random.pick(OF_OBJECT);
  const withVariable = () => ({
    context: [{ name: 'picked', variable: { jmesPath, ...sparse(random, 0.5, { default: () => 'web' }) } }],
    validate: {
      deny: { conditions: randomConditions(random, [['picked', values], random.pick(OF_OBJECT)]) },
    },
  });
  const oldForm = () => random.times(1, 2, () => condition(random, OF_OBJECT, OPERATORS));
  return {
    ...sparse(random, 0.15, {
      preconditions: () => (random.chance(0.2) ? oldForm() : randomConditions(random)),
    }),
    ...random.pick<() => any>([
      () => ({ validate: { pattern: podPattern(random) } }),
      () => ({ validate: { pattern: podPattern(random) } }),
      () => ({ validate: { anyPattern: random.times(2, 3, () => podPattern(random)) } }),
      () => ({
        validate: { deny: { conditions: random.chance(0.15) ? oldForm() : randomConditions(random) } },
      }),
      () => ({ validate: { deny: { conditions: randomConditions(random) } } }),
      () => ({ validate: { foreach: random.times(1, 2, () => loop(random)) } }),
      () => ({ validate: { foreach: [loop(random)] } }),
      withVariable,
    ])(),
  };
}
