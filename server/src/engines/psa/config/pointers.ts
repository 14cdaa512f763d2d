import type { Node } from '../../../model/node';
import { isList, isMap, type Path, type Value } from '../../../model/value';

const FLAG = 'admission-control-config-file';
const KEYS = new Set([FLAG, 'pod-security-admission-config-file']);
const RANCHER_KEY = 'defaultPodSecurityAdmissionConfigurationTemplateName';

/** Where a cluster's set-up names its admission configuration. */
export interface Pointer {
  readonly node: Node;
  /** A path on the control plane node, or the name of a Rancher template. */
  readonly address: string;
}

/** kubeadm, kind, k3s, RKE2 and static Pods nest the flag differently, so it is looked for at any depth. */
export function readPointers(root: Node): Pointer[] {
  const found: Pointer[] = [];
  const visit = (value: Value | undefined, path: (string | number)[]): void => {
    const address = addressIn(value, path);
    if (address) found.push({ node: root.at(...path), address });
    if (typeof value === 'string' && !address && value.includes(FLAG) && value.includes('\n')) {
      found.push(
        ...root
          .at(...path)
          .embedded()
          .flatMap(readPointers),
      );
    }
    if (!isList(value) && !isMap(value)) return;
    for (const [key, inner] of Object.entries(value)) {
      path.push(isList(value) ? Number(key) : key);
      visit(inner, path);
      path.pop();
    }
  };
  visit(root.value, []);
  return found;
}

function addressIn(value: Value | undefined, path: Path): string | undefined {
  if (isMap(value)) return value.name === FLAG && typeof value.value === 'string' ? value.value : undefined;
  const key = path.at(-1);
  if (typeof value !== 'string') return undefined;
  if (key === RANCHER_KEY || KEYS.has(String(key))) return value;
  return value.startsWith(`${FLAG}=`) || value.startsWith(`--${FLAG}=`)
    ? value.slice(value.indexOf('=') + 1).trim()
    : undefined;
}

export function namesTemplate({ node }: Pointer): boolean {
  return node.step === RANCHER_KEY;
}
