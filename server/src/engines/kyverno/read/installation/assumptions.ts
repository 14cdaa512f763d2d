import type { Cluster } from '../../../../model/cluster';
import { unique } from '../../../../model/collections';
import type { Assumption } from '../../../../model/decision';
import type { Node } from '../../../../model/node';
import { baseName } from '../../../../model/paths';
import { display, isUnknown } from '../../../../model/unknown';
import { newerReleaseWarning } from '../../../../model/version';
import { count, listOf } from '../../../../model/wording';
import { KYVERNO_RELEASES } from '../../releases';
import { installationOf, kyvernoVersion, type Installation } from '.';
import { kyvernoReleases } from './charts';
import { CONTROLLERS } from './defaults';
import { readDefinitions, readWebhookConfigurations } from './manifests';
import { controllerDeployments } from './sources';

/** What the files say of Kyverno's installation, and what is assumed where they are silent. */
export function installationAssumptions(cluster: Cluster): Assumption[] {
  const installation = installationOf(cluster);
  const { version } = installation;
  const release = {
    text: `Kyverno is release ${kyvernoVersion(cluster)}${readFrom([version?.source])}.`,
    setting: 'kyverno.version',
  };
  const newer = newerReleaseWarning(kyvernoVersion(cluster), KYVERNO_RELEASES);
  const versions = [...(version && !version.source ? [] : [release]), ...(newer ? [{ text: newer }] : [])];
  if (cluster.settings.asWritten) return versions;
  const facts = [...bypasses(installation), ...controllers(cluster), ...registrations(cluster)];
  return [...versions, ...exceptions(installation), ...facts.map((text) => ({ text }))];
}

function readFrom(sources: readonly (Node | undefined)[]): string {
  const files = unique(sources.flatMap((source) => (source?.file.text ? baseName(source.file.path) : [])));
  return files.length > 0 ? `, as read from ${listOf(files, 'and', 3)}` : '';
}

function exceptions({ exceptionsEnabled: enabled, exceptionNamespace: watched }: Installation): Assumption[] {
  if (watched && !watched.source) return [];
  const from = readFrom([enabled.source, watched?.source]);
  const said = (text: string): Assumption[] => [{ text, setting: 'kyverno.exceptionNamespace' }];
  if (isUnknown(enabled.value))
    return said(`Whether Kyverno has policy exceptions switched on is unknown: ${enabled.value.reason}.`);
  if (!enabled.value) return said(`Kyverno has policy exceptions switched off${from}.`);
  const namespace = display(watched?.value ?? '*');
  const place =
    namespace === '*'
      ? 'for every namespace'
      : namespace
        ? `for namespace ${namespace}`
        : 'with no namespace for them';
  return said(
    `Kyverno has policy exceptions switched on, ${place}${from}.${from ? '' : ' By default they are off.'}`,
  );
}

function bypasses({
  resourceFilters,
  selectorTerms,
  users,
  matchConditions,
  namespace,
}: Installation): string[] {
  const all = [...resourceFilters, ...selectorTerms, ...users, ...matchConditions];
  const added = all.filter(({ isDefault }) => !isDefault).map(({ text }) => text);
  const from = readFrom(all.map(({ source }) => source));
  const ignored = ['kube-system', 'kube-public', 'kube-node-lease', display(namespace)].filter((name) =>
    resourceFilters.some(({ value }) => value[0] === '*/*' && display(value[1] ?? '') === name),
  );
  const defaults = `Kyverno has its default filters: it ignores ${listOf(['ReplicaSets', ...ignored])}.`;
  const isAssumed = resourceFilters.some(
    ({ isDefault, source, value }) => isDefault && !source && value[0] === 'ReplicaSet',
  );
  const stated =
    added.length > 0
      ? `Besides any defaults, Kyverno's bypasses are ${listOf(added, 'and', 5)}`
      : 'Kyverno has no bypass but defaults';
  return [...(isAssumed ? [defaults] : []), ...(from || !isAssumed ? [`${stated}${from}.`] : [])];
}

function controllers(cluster: Cluster): string[] {
  const deployments = controllerDeployments(cluster);
  const stated = deployments.map(({ controller, node }) => ({
    controller,
    replicas: node.at('spec', 'replicas'),
    enabled: true,
  }));
  const chosen = kyvernoReleases(cluster).flatMap(({ values }) =>
    CONTROLLERS.map((controller) => {
      const own = values.at(`${controller}Controller`);
      return { controller, replicas: own.at('replicas'), enabled: own.at('enabled').value !== false };
    }).filter(({ replicas, enabled }) => replicas.isSet || !enabled),
  );
  const all = stated.length > 0 ? stated : chosen;
  const described = all.map(({ controller, replicas: { value }, enabled }) => {
    const amount = isUnknown(value)
      ? 'replicas unknown'
      : count(typeof value === 'number' ? value : 1, 'replica');
    return `${controller} (${enabled ? amount : 'off'})`;
  });
  return all.length > 0
    ? [
        `Kyverno's controllers include ${listOf(unique(described))}${readFrom(all.map(({ replicas }) => replicas))}.`,
      ]
    : [];
}

function registrations(cluster: Cluster): string[] {
  const definitions = cluster.collect(readDefinitions);
  const configurations = cluster.collect(readWebhookConfigurations);
  const described = configurations.map(
    ({ name, node }) => `${display(name)} (${count(node.at('webhooks').items().length, 'webhook')})`,
  );
  return [
    { found: definitions, text: count(definitions.length, 'CRD') },
    {
      found: configurations,
      text: `${count(configurations.length, 'webhook configuration')}: ${listOf(described)}`,
    },
  ].flatMap(({ found, text }) =>
    found.length > 0 ? `Kyverno has ${text}${readFrom(found.map(({ node }) => node))}.` : [],
  );
}
