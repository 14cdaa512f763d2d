import type { Topic } from '../../model/topic';
import { CONTROLS, type Control } from './controls';

type Wording = readonly [checks: string, permits: string, allowed: string, risk: string];

const WORDING: Readonly<Record<string, Wording>> = {
  'Privileged Containers': [
    'No container runs in privileged mode.',
    'run privileged',
    'privileged unset or false',
    'A privileged container has every capability and device of the node, so it can take the node over.',
  ],
  Capabilities: [
    'Containers add only harmless Linux capabilities. Under restricted they also drop ALL.',
    'add or keep any Linux capability',
    'baseline: AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT; restricted: drop ALL and add only NET_BIND_SERVICE',
    'SYS_ADMIN or SYS_MODULE is nearly root on the node; NET_ADMIN and NET_RAW can redirect and read traffic.',
  ],
  'Host Ports': [
    'No container binds a port of the node.',
    'bind any host port',
    'hostPort unset or 0',
    'The port is open on the node address, past Services and often past network policies.',
  ],
  '/proc Mount Type': [
    'The masks over /proc stay in place.',
    'unmask /proc',
    'procMount unset or Default',
    'Kernel settings and memory that are normally hidden become readable or writable.',
  ],
  'Host Namespaces': [
    "The Pod does not share the node's network, process or IPC namespace.",
    "share the node's network, process and IPC namespaces",
    'hostNetwork, hostPID and hostIPC unset or false',
    "Every container can see the node's processes or traffic and reach services on its loopback address.",
  ],
  'HostPath Volumes': [
    'No volume is a path of the node. Under restricted such a volume also fails Volume Types.',
    'mount any host path',
    'no hostPath volume',
    "A mount of / or of the runtime's socket gives root on the node and the secrets of its other Pods.",
  ],
  Sysctls: [
    'The Pod sets only sysctls that are isolated from the node.',
    'set unsafe sysctls',
    'kernel.shm_rmid_forced and a short list under net.ipv4, which grows with the version',
    'An unsafe sysctl can turn off a protection or starve the other Pods of the node.',
  ],
  HostProcess: [
    'No Windows container runs as a process of the host.',
    'run as a Windows host process',
    'hostProcess unset or false',
    'A host process has full access to the Windows node.',
  ],
  SELinux: [
    'The SELinux type is a container type, and no user or role is set.',
    'choose any SELinux type, user or role',
    'type unset, container_t, container_init_t, container_kvm_t or (from v1.31) container_engine_t; user and role unset',
    'A type such as spc_t removes the SELinux barrier between the container and the node.',
  ],
  AppArmor: [
    "The runtime's AppArmor profile is not turned off.",
    'run without an AppArmor profile',
    'type unset, RuntimeDefault or Localhost; as an annotation, runtime/default or localhost/*',
    'Mounts and writes to kernel files are no longer blocked by the profile.',
  ],
  Seccomp: [
    'Seccomp is not turned off. Under restricted a profile must be set on the Pod or on every container.',
    'run without a seccomp profile',
    'type RuntimeDefault or Localhost; baseline also allows it unset',
    'Every system call is open, including those that container escapes rely on.',
  ],
  'Privilege Escalation': [
    'Every container forbids gaining privileges, as through a setuid program.',
    'allow privilege escalation',
    'allowPrivilegeEscalation: false, written out',
    'A setuid program in the image turns an ordinary user into root.',
  ],
  'Volume Types': [
    'Volumes are of the ordinary types.',
    'use any volume type',
    'configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret',
    'The Pod can attach storage directly, past the controls on PersistentVolumes.',
  ],
  'Running as Non-root': [
    'The Pod or every container says runAsNonRoot: true. runAsUser: 0 is another control, Running as Non-root user.',
    'run as root',
    'runAsNonRoot: true on the Pod or on every container, and false nowhere',
    'Root in a container is root on the node after any escape, and owns every mounted file.',
  ],
  'Running as Non-root user': [
    'Neither the Pod nor a container asks for user 0.',
    'set runAsUser to 0',
    'runAsUser unset or not 0',
    'Root in a container is root on the node after any escape, and owns every mounted file.',
  ],
};

export function controlTopics(): Topic[] {
  return CONTROLS.map(topicOfControl);
}

export function topicOfControl(control: Control): Topic {
  const [checks = '', permits = '', allowed = '', risk = ''] = WORDING[control.name] ?? [];
  const { name, level } = control;
  const example = exampleOf(control);
  return {
    engine: 'kyverno',
    sort: 'control',
    name,
    aliases: control.checks,
    checks,
    permits,
    level,
    allowed,
    risk,
    example,
  };
}

function exampleOf({ name, level, fields }: Control): string {
  const field = fields.find((candidate) => level === 'pod' || candidate.level === 'container');
  const [value] = field?.values ?? [];
  return [
    'podSecurity:',
    `  - controlName: ${name}`,
    ...(level === 'pod' ? [] : ['    images: ["registry.example.com/team/agent:*"]']),
    ...(field && value ? [`    restrictedField: ${field.path}`, `    values: ["${value}"]`] : []),
  ].join('\n');
}
