import type { Random } from '../../support/random';

export const RUNTIME_CLASSES = ['kata', 'gvisor', 'kata.qemu'];

const CAPABILITIES = ['NET_BIND_SERVICE', 'CHOWN', 'KILL', 'NET_RAW', 'SYS_ADMIN', 'CAP_CHOWN', 'ALL'];
const SYSCTLS = [
  'kernel.shm_rmid_forced',
  'kernel.msgmax',
  'net.ipv4.tcp_syncookies',
  'net/ipv4/ping_group_range',
  'net.ipv4.ip_local_reserved_ports',
  'net.ipv4.tcp_keepalive_time',
  'net.ipv4.tcp_rmem',
  'net.ipv4.tcp_notsent_lowat',
];
const VOLUMES = [
  {},
  { emptyDir: {} },
  { configMap: { name: 'settings' } },
  { secret: { secretName: 'keys' } },
  { persistentVolumeClaim: { claimName: 'data' } },
  { csi: { driver: 'csi.example.com' } },
  { projected: { sources: [{ configMap: { name: 'settings' } }] } },
  { downwardAPI: { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] } },
  { hostPath: { path: '/var/log' } },
  { nfs: { server: 'nfs.example.com', path: '/' } },
];
const PROFILES = [
  { type: 'RuntimeDefault' },
  { type: 'Unconfined' },
  { type: 'Localhost', localhostProfile: 'audit' },
];
const SELINUX = [
  { type: 'container_t' },
  { type: 'container_engine_t' },
  { type: 'spc_t' },
  { type: '', level: 's0:c1' },
  { user: 'system_u' },
  { role: 'system_r' },
];
const ANNOTATED_PROFILES = ['runtime/default', 'unconfined', 'localhost/audit'];
const IMAGES = [
  'app',
  'app:latest',
  'example.com:5000/app',
  'example.com/app:1.2',
  `app@sha256:${'a'.repeat(64)}`,
];

/** A Pod template that the API server finds valid: restricted but for a few random departures. */
export function randomPod(random: Random): any {
  const rate = random.pick([0, 0.03, 0.06, 0.15, 0.3]);
  const odd = () => random.chance(rate);
  const system = random.chance(0.08) ? 'windows' : 'linux';
  const spec: any = { securityContext: { runAsNonRoot: true } };
  if (system === 'windows' || odd()) spec.os = { name: system };
  if (odd()) spec.hostNetwork = true;
  let port = 8000;
  const container = (name: string, isInit = false) => ({
    name,
    image: random.pick(IMAGES),
    securityContext: {
      ...sharedContext(random, odd, system),
      ...(system === 'linux' && linuxContainerContext(random, odd)),
    },
    ...(odd() && { ports: [{ containerPort: ++port, hostPort: random.pick([0, port, undefined]) }] }),
    ...(odd() && { resources: { limits: { cpu: '1' }, ...(odd() && { requests: { memory: '1Gi' } }) } }),
    ...(odd() && { env: [{ name: 'NODE', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }] }),
    ...(!isInit && odd() && randomHook(random)),
  });
  if (random.chance(0.3)) spec.initContainers = [container('setup', true)];
  spec.containers = random.times(1, 3, (index) => container(`app-${index}`));
  if (odd() || odd())
    spec.volumes = random.times(1, 3, (index) => ({ name: `v${index}`, ...random.pick(VOLUMES) }));
  if (random.chance(0.15)) spec.runtimeClassName = random.pick(RUNTIME_CLASSES);
  if (odd()) spec[random.pick(['serviceAccountName', 'serviceAccount'])] = 'deployer';
  if (odd()) delete spec.securityContext.runAsNonRoot;
  if (system === 'linux' && !odd()) spec.securityContext.seccompProfile = PROFILES[0];
  Object.assign(spec.securityContext, sharedContext(random, odd, system));
  if (system === 'windows') {
    if (spec.hostNetwork) spec.securityContext.windowsOptions = { hostProcess: true };
    return { metadata: {}, spec };
  }
  addLinuxPodFields(spec, random, odd);
  return { metadata: { annotations: profileAnnotations(spec, random, odd) }, spec };
}

type Odd = () => boolean;

function sharedContext(random: Random, odd: Odd, system: string) {
  const nonRoot = odd() && { runAsNonRoot: random.chance(0.5) };
  if (system === 'windows') return { ...nonRoot };
  return {
    ...nonRoot,
    ...(odd() && { runAsUser: random.pick([0, 1000]) }),
    ...(odd() && { runAsGroup: 0 }),
    ...(odd() && { seccompProfile: random.pick(PROFILES) }),
    ...(odd() && { appArmorProfile: random.pick(PROFILES) }),
    ...(odd() && { seLinuxOptions: random.pick(SELINUX) }),
  };
}

function linuxContainerContext(random: Random, odd: Odd) {
  const privileged = odd() ? random.chance(0.7) : undefined;
  const drop = odd() ? random.pick([[], ['all'], ['NET_RAW'], ['KILL', 'ALL'], undefined]) : ['ALL'];
  const add = odd() ? random.some(CAPABILITIES, 1, 2) : undefined;
  return {
    privileged,
    allowPrivilegeEscalation: privileged || odd() ? random.pick([true, undefined]) : false,
    capabilities: odd() && odd() ? undefined : { drop, add },
    ...(odd() && { procMount: 'Default' }),
  };
}

function randomHook(random: Random) {
  const host = random.pick(['', undefined, 'localhost', 'db.example.com']);
  if (random.chance(0.4)) {
    return { lifecycle: { [random.pick(['postStart', 'preStop'])]: { httpGet: { host, port: 80 } } } };
  }
  const probe = random.pick(['livenessProbe', 'readinessProbe', 'startupProbe']);
  return { [probe]: { [random.pick(['httpGet', 'tcpSocket'])]: { host, port: 80 } } };
}

function addLinuxPodFields(spec: any, random: Random, odd: Odd) {
  for (const key of ['hostPID', 'hostIPC']) if (odd()) spec[key] = random.chance(0.7);
  if (spec.hostNetwork || spec.hostPID || spec.hostIPC) return;
  if (odd()) spec.securityContext.sysctls = random.some(SYSCTLS, 1, 2).map((name) => ({ name, value: '1' }));
  if (!odd()) return;
  spec.hostUsers = false;
  if (random.chance(0.5)) spec.containers[0].securityContext.procMount = 'Unmasked';
}

/** An annotation must agree with the field, so it is written only where there is no field. */
function profileAnnotations(spec: any, random: Random, odd: Odd) {
  const annotations: Record<string, string> = {};
  const annotate = (key: string, field: object | undefined) => {
    if (!field && odd()) annotations[key] = random.pick(ANNOTATED_PROFILES);
  };
  annotate('seccomp.security.alpha.kubernetes.io/pod', spec.securityContext.seccompProfile);
  for (const { name, securityContext } of spec.containers) {
    annotate(`container.seccomp.security.alpha.kubernetes.io/${name}`, securityContext.seccompProfile);
    annotate(
      `container.apparmor.security.beta.kubernetes.io/${name}`,
      securityContext.appArmorProfile ?? spec.securityContext.appArmorProfile,
    );
  }
  return annotations;
}

export const CONTROLLER_KINDS = [
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'DaemonSet',
  'ReplicationController',
  'Job',
  'CronJob',
];

/** The template as a Pod or inside a controller, as plain JSON. */
export function workloadOf(kind: string, metadata: object, pod: any): any {
  const labels = { app: 'web' };
  const template = { metadata: { ...pod.metadata, labels }, spec: pod.spec };
  const job = { template: { ...template, spec: { ...pod.spec, restartPolicy: 'Never' } } };
  const bodies: Record<string, object> = {
    Pod: { apiVersion: 'v1', metadata: { ...pod.metadata, ...metadata }, spec: pod.spec },
    PodTemplate: { apiVersion: 'v1', template },
    ReplicationController: { apiVersion: 'v1', spec: { selector: labels, template } },
    Job: { apiVersion: 'batch/v1', spec: job },
    CronJob: { apiVersion: 'batch/v1', spec: { schedule: '* * * * *', jobTemplate: { spec: job } } },
  };
  const body = bodies[kind] ?? {
    apiVersion: 'apps/v1',
    spec: { selector: { matchLabels: labels }, template },
  };
  return JSON.parse(JSON.stringify({ kind, metadata, ...body }));
}
