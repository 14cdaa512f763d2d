import type { Cluster } from '../../../../model/cluster';
import { groupBy, uniqueBy } from '../../../../model/collections';
import { perKey } from '../../../../model/memo';
import { stringsIn } from '../../../../model/node';
import type { Truth } from '../../../../model/truth';
import { Unknown, type Text } from '../../../../model/unknown';
import { DEFAULT_KYVERNO_VERSION, hasBehaviour, type Behaviour } from '../../releases';
import { celVersionFor } from '../api-kinds';
import type { Bypass, Stated } from './bypass';
import { kyvernoReleases, versionInChart } from './charts';
import { defaultFilters, filtersOf, type Filter } from './filters';
import { exceptionFlags, statedSwitch, type ExceptionFlags, type Switch } from './flags';
import { readSharedWebhooks } from './manifests';
import { configSources, controllerDeployments, ownNamespace, type ConfigSource } from './sources';
import { defaultUsers, USER_SORTS, usersOf, type UserEntry } from './users';
import { conditionsAt, conditionsOf, defaultTerms, termsAt, termsOf, type Term } from './webhooks';

/** How Kyverno is set up in a cluster. The configuration wins over the files, and they over the defaults. */
export interface Installation extends ExceptionFlags {
  readonly version: Stated<string> | undefined;
  readonly namespace: Text;
  readonly resourceFilters: readonly Filter[];
  readonly selectorTerms: readonly Term[];
  readonly users: readonly UserEntry[];
  /** Kyverno puts them only on the webhooks of ClusterPolicy and Policy. */
  readonly matchConditions: readonly Bypass<Text>[];
}

const NOT_IN_ALL = new Unknown(
  'the files set up Kyverno more than once, and only some of them have this bypass',
);

export function installationOf(cluster: Cluster): Installation {
  return cluster.derive(readInstallation);
}

function readInstallation(cluster: Cluster): Installation {
  const namespace = ownNamespace(cluster);
  const release = kyvernoVersion(cluster);
  const webhooks = cluster.collect(readSharedWebhooks);
  const defaults = typeof namespace === 'string' ? defaultsIn(namespace) : defaultsFor(namespace);
  // The ConfigMap is what Kyverno reads; values only make one.
  const forms = [...groupBy(configSources(cluster), ({ form }) => form).values()];
  const stated = <B extends Bypass<unknown>>(
    read: (source: ConfigSource) => B[] | undefined,
  ): B[] | undefined =>
    forms.map((sources) => merged(sources.map(read))).find((entries) => entries !== undefined);
  return {
    ...exceptionFlags(cluster, release),
    version: cluster.derive(statedVersion),
    namespace,
    resourceFilters: stated(filtersOf) ?? defaults.filters,
    selectorTerms:
      stated((source) => termsOf(source, release)) ??
      merged(webhooks.map((webhook) => termsAt(webhook, namespace))) ??
      defaults.terms,
    users: USER_SORTS.flatMap((by) => stated((source) => usersOf(source, by)) ?? defaultUsers(by)),
    matchConditions:
      stated(conditionsOf) ??
      merged(webhooks.map((webhook) => conditionsAt(webhook.at('matchConditions')))) ??
      [],
  };
}

function defaultsFor(namespace: Text): { filters: readonly Filter[]; terms: readonly Term[] } {
  return { filters: defaultFilters(namespace), terms: defaultTerms(namespace) };
}

/** Each trial of two policies has a cluster of its own, and they all share these. */
const defaultsIn = perKey(defaultsFor);

/** An entry that only some of several copies have may or may not be in force. */
function merged<B extends Bypass<unknown>>(copies: readonly (readonly B[] | undefined)[]): B[] | undefined {
  const lists = copies.filter((list) => list !== undefined);
  if (lists.length === 0) return undefined;
  const texts = lists.map((list) => new Set(list.map(({ text }) => text)));
  return uniqueBy(lists.flat(), ({ text }) => text).map((entry) =>
    texts.every((each) => each.has(entry.text)) ? entry : { ...entry, unknownReason: NOT_IN_ALL },
  );
}

function statedVersion(cluster: Cluster): Stated<string> | undefined {
  const configured = cluster.settings.kyverno.version;
  if (configured !== undefined) return { value: configured };
  const [only, other] = statedReleases(cluster);
  return other ? undefined : only;
}

export function kyvernoVersion(cluster: Cluster): string {
  return cluster.derive(statedVersion)?.value ?? DEFAULT_KYVERNO_VERSION;
}

/** If neither the configuration nor the files say, a finding that holds only in some releases names them and is no error. */
export function isVersionConfigured(cluster: Cluster): boolean {
  return cluster.derive(statedVersion) !== undefined;
}

/** The newest version of `policies.kyverno.io` that the cluster's release serves. */
export function celVersionIn(cluster: Cluster): string {
  return celVersionFor(kyvernoVersion(cluster));
}

export function kyvernoHas(cluster: Cluster, behaviour: Behaviour): boolean {
  return hasBehaviour(kyvernoVersion(cluster), behaviour);
}

/** A switch of the admission controller. `kyverno apply` has none of them. */
export function admissionFlag(cluster: Cluster, name: Switch): Truth {
  if (cluster.settings.asWritten) return false;
  return (
    cluster.deriveFor(statedSwitch, name) ??
    (name === 'generateValidatingAdmissionPolicy' && kyvernoHas(cluster, 'generatesAdmissionPolicies'))
  );
}

/** The places in the files that say which release of Kyverno runs. */
export function statedReleases(cluster: Cluster): Required<Stated<string>>[] {
  const images = controllerDeployments(cluster).flatMap(({ release, container }) =>
    release === undefined ? [] : { value: release, source: container.at('image') },
  );
  const charts = kyvernoReleases(cluster).flatMap((release) => {
    const value = versionInChart(release);
    const written = stringsIn(release.node).find(({ string }) => string === release.version);
    return value === undefined ? [] : { value, source: written ?? release.node };
  });
  return uniqueBy(images.length > 0 ? images : charts, ({ value }) => value);
}
