import type { SourceFile } from '../../../../model/document';
import { perObject } from '../../../../model/memo';
import type { Node } from '../../../../model/node';
import { child, isList, isMap, type Step, type Value } from '../../../../model/value';
import { PLUGIN_NAME } from './sources';

const FLAG = 'admission-control-config-file';
const DISABLING_FLAG = 'disable-admission-plugins';
const RANCHER_KEY = 'defaultPodSecurityAdmissionConfigurationTemplateName';

/** Where a cluster's set-up names its admission configuration. */
export interface Pointer {
  readonly node: Node;
  /** A path on the control plane node, or the name of a Rancher template. */
  readonly address: string;
}

export function readPointers(root: Node): Pointer[] {
  return flagsIn(root, FLAG, ['pod-security-admission-config-file', RANCHER_KEY]).map(({ node, text }) => ({
    node,
    address: text,
  }));
}

/** Asked once for a file, which may hold thousands of objects. */
const mayDisable = perObject(({ text }: SourceFile) => text.includes(DISABLING_FLAG));

/** Where a cluster's set-up switches the plugin off. */
export function readDisablings(root: Node): Node[] {
  if (!mayDisable(root.file)) return [];
  return flagsIn(root, DISABLING_FLAG).flatMap(({ node, text }) =>
    text.split(',').includes(PLUGIN_NAME) ? node : [],
  );
}

/** kubeadm, kind, k3s, RKE2 and static Pods nest a flag differently, so it is looked for at any depth. */
function flagsIn(
  root: Node,
  flag: string,
  otherKeys: readonly string[] = [],
): { node: Node; text: string }[] {
  const found: { node: Node; text: string }[] = [];
  const textIn = (value: Value | undefined, key: Step | undefined): string | undefined => {
    if (isMap(value)) return value.name === flag && typeof value.value === 'string' ? value.value : undefined;
    if (typeof value !== 'string') return undefined;
    if (key === flag || otherKeys.includes(String(key))) return value;
    return value.startsWith(`${flag}=`) || value.startsWith(`--${flag}=`)
      ? value.slice(value.indexOf('=') + 1).trim()
      : undefined;
  };
  const visit = (value: Value | undefined, path: Step[]): void => {
    const text = textIn(value, path.at(-1));
    if (text) found.push({ node: root.at(...path), text });
    if (typeof value === 'string' && !text && value.includes(flag) && value.includes('\n')) {
      found.push(
        ...root
          .at(...path)
          .embedded()
          .flatMap((inner) => flagsIn(inner, flag, otherKeys)),
      );
    }
    for (const step of isList(value) ? value.keys() : isMap(value) ? Object.keys(value) : []) {
      path.push(step);
      visit(child(value, step), path);
      path.pop();
    }
  };
  visit(root.value, []);
  return found;
}

export function namesTemplate({ node }: Pointer): boolean {
  return node.step === RANCHER_KEY;
}
