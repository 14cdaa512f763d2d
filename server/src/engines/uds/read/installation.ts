import type { Cluster } from '../../../model/cluster';
import type { Assumption } from '../../../model/decision';
import type { Node } from '../../../model/node';
import { resourceAt } from '../../../model/resource';
import type { Truth } from '../../../model/truth';
import { isUnknown, Unknown, type Text } from '../../../model/unknown';
import { newerReleaseWarning, type KnownReleases } from '../../../model/version';
import { listOf } from '../../../model/wording';
import { EXEMPTION_NAMESPACE } from './exemptions';
import { DEFAULT_UDS_VERSION } from './policies';
import { chartValues } from './values';

export const UDS_RELEASES: KnownReleases = {
  product: 'UDS Core',
  setting: 'uds',
  oldest: '0.1',
  newest: DEFAULT_UDS_VERSION,
};
export const ALWAYS_IGNORED = ['kube-system', 'pepr-system', 'zarf'];
export const DEFAULT_ZARF_REGISTRY = '127.0.0.1:31999';

/** The places that say whether Exemptions may live in any namespace. */
export function readAllNamespacesSwitches(root: Node): Node[] {
  if (resourceAt(root, 'uds.dev', 'ClusterConfig')) {
    return [root.at('spec', 'policy', 'allowAllNsExemptions')].filter((node) => node.isSet);
  }
  const inValues = chartValues(root, 'uds-operator-config', 'uds-operator-config').flatMap(
    (values) => values('cluster.policy.allowAllNsExemptions') ?? [],
  );
  const sections = [
    root.at('shared'),
    ...root
      .at('variables')
      .entries()
      .map(([, section]) => section),
  ];
  const variables = (root.at('kind').isSet ? [] : sections)
    .flatMap((section) => section.entries())
    .filter(([key]) => key.toUpperCase() === 'ALLOW_ALL_NS_EXEMPTIONS');
  return [...inValues.filter(isWritten), ...variables.map(([, node]) => node)];
}

/** Below a hole in some other file, every path seems to be set. */
function isWritten(node: Node): boolean {
  return node.parent?.entries().some(([key]) => key === node.step) ?? false;
}

/** Read it through `cluster.derive`. A variable that is set wins over the placeholder that it fills. */
export function allowsAllNamespaces(cluster: Cluster): Truth {
  const configured = cluster.settings.uds.allowAllNamespaces;
  if (configured !== undefined) return configured;
  const values = cluster.collect(readAllNamespacesSwitches).map(({ value }) => value);
  const known = new Set(
    values.filter((value) => !isUnknown(value)).map((value) => value === true || value === 'true'),
  );
  if (known.size > 1) return new Unknown('the files disagree on allowAllNsExemptions');
  return [...known][0] ?? values.find(isUnknown) ?? false;
}

export function readIgnoredNamespaces(root: Node): { name: string; node: Node }[] {
  return chartValues(root, 'pepr-uds-core', 'module')
    .flatMap((values) => values('additionalIgnoredNamespaces')?.items() ?? [])
    .flatMap((node) => (node.string === undefined ? [] : { name: node.string, node }));
}

export function ignoredNamespaces(cluster: Cluster): ReadonlySet<string> {
  const added = [
    ...cluster.settings.uds.ignoredNamespaces,
    ...cluster.collect(readIgnoredNamespaces).map(({ name }) => name),
  ];
  return new Set([...ALWAYS_IGNORED, ...added]);
}

/** Whether the webhook never sees this namespace. */
export function isIgnored(cluster: Cluster, namespace: Text | undefined): boolean {
  return typeof namespace === 'string' && cluster.derive(ignoredNamespaces).has(namespace);
}

export function assumptions(cluster: Cluster): Assumption[] {
  const { version, allowAllNamespaces } = cluster.settings.uds;
  const ignored = listOf([...cluster.derive(ignoredNamespaces)]);
  const found: Assumption[] = [];
  if (version === undefined)
    found.push({ text: `UDS Core is version ${DEFAULT_UDS_VERSION}.`, setting: 'uds.version' });
  const newer = newerReleaseWarning(version ?? DEFAULT_UDS_VERSION, UDS_RELEASES);
  if (newer) found.push({ text: newer });
  if (allowAllNamespaces === undefined && cluster.collect(readAllNamespacesSwitches).length === 0) {
    found.push({
      text: `UDS Core accepts Exemptions only in ${EXEMPTION_NAMESPACE}.`,
      setting: 'uds.allowAllNamespaces',
    });
  }
  found.push({
    text: `UDS Core ignores only ${ignored}, and no templated namespace is one of them.`,
    setting: 'uds.ignoredNamespaces',
  });
  return found;
}
