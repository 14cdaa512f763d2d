import { atFirstUse } from '../../model/memo';
import { closest } from '../../expr/spelling';
import { controlNamed, CONTROLS, type Control } from './controls';

/** The fields that a control checks, then the policies that check the same. */
const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  'Privileged Containers': ['privileged', 'disallow-privileged-containers', 'DisallowPrivileged'],
  HostProcess: ['windowsOptions', 'disallow-host-process'],
  'HostPath Volumes': ['hostPath', 'disallow-host-path', 'RestrictHostPathWrite'],
  'Host Namespaces': ['hostNetwork', 'hostPID', 'hostIPC', 'disallow-host-namespaces'],
  Capabilities: [
    'disallow-capabilities',
    'disallow-capabilities-strict',
    'RestrictCapabilities',
    'DropAllCapabilities',
  ],
  '/proc Mount Type': ['procMount', 'disallow-proc-mount', 'RestrictProcMount'],
  SELinux: ['seLinuxOptions', 'disallow-selinux', 'DisallowSELinuxOptions', 'RestrictSELinuxType'],
  AppArmor: ['appArmorProfile', 'restrict-apparmor-profiles'],
  Sysctls: ['restrict-sysctls'],
  'Host Ports': ['hostPort', 'disallow-host-ports', 'disallow-host-ports-range', 'RestrictHostPorts'],
  Seccomp: ['seccompProfile', 'restrict-seccomp', 'restrict-seccomp-strict'],
  'Privilege Escalation': ['allowPrivilegeEscalation', 'disallow-privilege-escalation'],
  'Volume Types': ['volumes', 'restrict-volume-types'],
  'Running as Non-root': ['runAsNonRoot', 'require-run-as-nonroot', 'runAsRoot'],
  'Running as Non-root user': ['runAsUser', 'require-run-as-non-root-user', 'RequireNonRootUser'],
};

const byName = atFirstUse(
  () =>
    new Map(
      CONTROLS.flatMap((control) =>
        [control.name, ...control.checks, ...otherNamesOf(control)].map((name) => [folded(name), control]),
      ),
    ),
);

export function otherNamesOf({ name }: Control): readonly string[] {
  return OTHER_NAMES[name] ?? [];
}

/** The control that goes by this name, field or policy, in any case and with any separators. */
function controlKnownAs(name: string): Control | undefined {
  return controlNamed(name) ?? byName().get(folded(name));
}

/** The same for a misspelt name, and for a path such as `securityContext.runAsUser`. */
export function controlMeantBy(word: string): Control | undefined {
  const steps = word.split('.').map((step) => step.replace(/\[.*/, ''));
  const byField = steps.findLast((step) => controlKnownAs(step));
  return controlKnownAs(byField ?? closest(folded(word), byName().keys()) ?? word);
}

function folded(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}
