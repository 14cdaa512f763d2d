import { maxSatisfying, minVersion, validRange } from 'semver';
import { referencedValues, releasesOf, type Release } from '../../../../kubernetes/helm-releases';
import type { Cluster } from '../../../../model/cluster';
import type { Node } from '../../../../model/node';
import { baseName, folderOf } from '../../../../model/paths';
import { isMap } from '../../../../model/value';
import { NEWEST_PATCHES } from '../../releases';
import { CONTROLLERS } from './defaults';

const CHART = 'kyverno';
const TELLTALE_CONFIG = /^(resourceFilters|excludeKyvernoNamespace$|exclude(Groups|Usernames|ClusterRoles)$)/;
/** The patch release of Kyverno in each patch release of chart 3.3. Later charts keep in step. */
const PATCHES_OF_3_3 = [0, 0, 0, 1, 2, 3, 4, 4, 5, 6];

const KNOWN_CHARTS = Object.entries(NEWEST_PATCHES).flatMap(([release, newest]) => {
  const minor = Number(release.split('.')[1]) - 10;
  return Array.from(
    { length: minor === 3 ? PATCHES_OF_3_3.length : newest + 1 },
    (_, patch) => `3.${minor}.${patch}`,
  );
});

/** The installations of Kyverno's chart that the workspace shows. */
export function kyvernoReleases(cluster: Cluster): readonly Release[] {
  return cluster.derive(findReleases);
}

function findReleases(cluster: Cluster): Release[] {
  const declared = releasesOf(cluster, CHART);
  const files = cluster
    .collect(readValues)
    .filter((values) => !declared.some((release) => release.values.contains(values)));
  // A copy of the chart has the defaults as its values, and any other file is laid over them.
  const chosen = files.filter((values) => !isInChartCopy(values, cluster));
  const layers = chosen.length + declared.length > 0 ? chosen : files;
  return [
    ...declared.map((release) =>
      layers.length > 0 || isRepackaged(release) ? { ...release, partial: true } : release,
    ),
    ...declared.flatMap((release) =>
      referencedValues(cluster, release).map((values) => ({ ...release, values })),
    ),
    ...layers.map((values) => ({ chart: CHART, node: values, values, partial: true })),
  ];
}

/** Other vendors publish a chart of the same name, with other defaults. */
function isRepackaged({ version }: Release): boolean {
  return version !== undefined && (version.includes('-bb') || /^\D*[0-2]\./.test(version));
}

/** A file of values names no chart, so it is known by its keys, at the top or under the chart's name. */
function readValues(root: Node): Node[] {
  if (!isMap(root.value) || root.at('kind').isSet) return [];
  const nested = root.at(CHART);
  const isNamed = /kyverno[^/]*(\/[^/]*)?$/i.test(root.file.path);
  if (hasOwnKeys(root, isNamed)) return [root];
  return hasOwnKeys(nested, true) ? [nested] : [];
}

/** Where the name of the file or key says "kyverno", keys that other charts have too are enough. */
function hasOwnKeys(values: Node, isNamed: boolean): boolean {
  const has = (node: Node, key: string): boolean => isMap(node.value) && Object.hasOwn(node.value, key);
  const config = values.at('config');
  const controllers = CONTROLLERS.filter((controller) => has(values, `${controller}Controller`));
  return (
    has(values.at('features'), 'policyExceptions') ||
    config.entries().some(([key]) => TELLTALE_CONFIG.test(key)) ||
    [config.at('webhooks'), ...config.at('webhooks').items()].some((hook) =>
      has(hook, 'namespaceSelector'),
    ) ||
    controllers.some((controller) => isNamed || controller !== 'admission') ||
    (isNamed && ['webhooks', 'matchConditions', 'excludeRoles'].some((key) => has(config, key)))
  );
}

/** Whether this is a template or the values of Kyverno's own chart, kept in the workspace. */
export function isInChartCopy({ file, doc }: Node, cluster: Cluster): boolean {
  if (doc.origin === 'rendered') return false;
  return cluster
    .collect(readChartFolders)
    .some((folder) => file.path === `${folder}/values.yaml` || file.path.startsWith(`${folder}/templates/`));
}

function readChartFolders(root: Node): string[] {
  if (baseName(root.file.path) !== 'Chart.yaml' || root.at('name').value !== CHART) return [];
  const dependencies = root.at('dependencies').items();
  return dependencies.some((each) => each.at('name').value === CHART) ? [] : [folderOf(root.file.path)];
}

/** Chart 3.7.1 installs Kyverno 1.17.1. A range installs the newest chart in it. */
export function versionInChart({ version = '' }: Release): string | undefined {
  const range = validRange(version.trim().replace(/(?<=\d)[-+].*/, ''));
  if (!range || version.trim() === '') return undefined;
  const chart = maxSatisfying(KNOWN_CHARTS, range) ?? minVersion(range)?.version ?? '';
  const [major, minor = 0, patch = 0] = chart.split('.').map(Number);
  if (major !== 3) return undefined;
  const release = `1.${minor + 10}`;
  if (minor === 3) return `${release}.${PATCHES_OF_3_3[patch] ?? PATCHES_OF_3_3.at(-1)}`;
  return minor < 3 ? release : `${release}.${patch}`;
}
