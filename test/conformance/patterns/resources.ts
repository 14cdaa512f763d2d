import type { Random } from '../../support/random';

const IMAGES = [
  'nginx',
  'nginx:1.27',
  'redis:latest',
  'ghcr.io/team-a/app:2.1.0',
  'registry.example.com:5000/tools/agent:v3',
];
export const QUANTITIES = ['100m', '0.5', '1', '2', '512Mi', '1Gi', '1024Mi', '1G'];
export const LABEL_VALUES = ['web', 'db', 'true', '3', '10', '90s', '2m', '1.2.3', '1Gi', '0', ''];
export const CAPABILITIES = ['ALL', 'NET_ADMIN', 'NET_RAW', 'CHOWN'];
export const CONTAINER_NAMES = ['app', 'agent', 'proxy', 'setup', 'logs'];

/** The entries that are kept by chance, each made only then. */
export function sparse(random: Random, chance: number, makers: Record<string, () => any>) {
  return Object.fromEntries(
    Object.entries(makers).flatMap(([key, make]) => (random.chance(chance) ? [[key, make()]] : [])),
  );
}

function container(random: Random, name: string) {
  return {
    name,
    image: random.pick(IMAGES),
    ...sparse(random, 0.65, {
      imagePullPolicy: () => random.pick(['Always', 'IfNotPresent']),
      args: () => random.some(['--debug', '--port=80', 'run'], 1, 2),
      ports: () =>
        random.times(1, 2, () => ({
          containerPort: random.pick([80, 443, 8080]),
          ...sparse(random, 0.4, { hostPort: () => random.pick([0, 80, 9100]) }),
        })),
      resources: () => ({
        limits: sparse(random, 0.8, {
          cpu: () => random.pick(QUANTITIES),
          memory: () => random.pick(QUANTITIES),
        }),
      }),
      securityContext: () =>
        sparse(random, 0.6, {
          privileged: () => random.chance(0.4),
          runAsUser: () => random.pick([0, 1000, 65534, 1000660000]),
          capabilities: () =>
            sparse(random, 0.7, {
              add: () => random.some(CAPABILITIES, 1, 2),
              drop: () => random.some(CAPABILITIES, 1, 2),
            }),
        }),
    }),
  };
}

function metadata(random: Random) {
  const value = () => random.pick(LABEL_VALUES);
  return sparse(random, 0.85, {
    labels: () => ({ app: value(), ...sparse(random, 0.6, { tier: value, 'example.com/size': value }) }),
    annotations: () => ({
      'example.com/note': random.pick(['["web","db"]', '{"a":1}', 'web,db', ...LABEL_VALUES]),
    }),
  });
}

export function randomWorkload(random: Random, name: string, namespace: string) {
  const names = random.some(CONTAINER_NAMES, 4, 4);
  const spec = {
    containers: random.times(1, 3, (index) => container(random, names[index])),
    ...sparse(random, 0.5, {
      initContainers: () => [container(random, names[3])],
      hostNetwork: () => random.chance(0.5),
      terminationGracePeriodSeconds: () => random.pick([0, 30, 120]),
      securityContext: () =>
        sparse(random, 0.7, {
          runAsUser: () => random.pick([0, 1000]),
          supplementalGroups: () => random.some([0, 5, 2000], 1, 2),
        }),
      volumes: () =>
        random.times(1, 2, (index) => ({
          name: `data-${index}`,
          ...random.pick([{ emptyDir: {} }, { hostPath: { path: random.pick(['/var/log', '/etc/']) } }]),
        })),
    }),
  };
  const own = { name, namespace, ...metadata(random) };
  const template = { metadata: metadata(random), spec };
  return random.pick<any>([
    { apiVersion: 'v1', kind: 'Pod', metadata: own, spec },
    { apiVersion: 'v1', kind: 'Pod', metadata: own, spec },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: own, spec: { replicas: 2, template } },
    {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: own,
      spec: { schedule: '0 * * * *', jobTemplate: { spec: { template } } },
    },
  ]);
}
