import type { Cluster } from '../model/cluster';
import { Node } from '../model/node';
import { resourceAt, type Resource } from '../model/resource';
import type { Unread } from '../model/unit';
import type { Text } from '../model/unknown';
import { isMap } from '../model/value';

/** An installation of a Helm chart that the workspace shows. */
export interface Release {
  readonly chart: string;
  /** The chart's version or range, as written. */
  readonly version?: string;
  readonly namespace?: Text;
  /** What names the chart, or the top of a plain values file. */
  readonly node: Node;
  /** The chart's values. The node may be absent. */
  readonly values: Node;
  /** Argo CD's list of single values, which win over `values`. */
  readonly parameters?: Node;
  /** Flux's list of ConfigMaps and Secrets that hold more values. */
  readonly valuesFrom?: Node;
  /** More values may come from somewhere that cannot be read. */
  readonly partial: boolean;
}

/**
 * The Flux HelmReleases, Argo CD Applications, K3s HelmCharts, kustomizations and umbrella charts that install a chart. A file of plain
 * values names no chart, so it counts if `isValuesFile` knows it by its keys.
 */
export function releasesOf(
  cluster: Cluster,
  chart: string,
  isValuesFile: (root: Node) => boolean = () => false,
): Release[] {
  const declared = cluster.derive(declaredReleases).filter((release) => release.chart === chart);
  const files = cluster.collect(readBareMaps).filter(isValuesFile);
  const plain = files.map((root) => ({ chart, node: root, values: root, partial: false }));
  // A release that takes its values from elsewhere most likely takes them from such a file.
  const explained = (release: Release): boolean => plain.length > 0 && !release.values.isSet;
  return [...declared.filter((release) => !explained(release)), ...plain];
}

/** The values under `valuesFrom` that the workspace holds. */
export function referencedValues(cluster: Cluster, { valuesFrom }: Release): Node[] {
  return (valuesFrom?.items() ?? [])
    .filter((reference) => !reference.at('targetPath').isSet)
    .flatMap((reference) =>
      cluster
        .collect(readValueStores)
        .filter(
          ({ kind, name }) => kind === reference.at('kind').value && name === reference.at('name').value,
        )
        .map(({ kind, node }) => node.at(kind === 'Secret' ? 'stringData' : 'data'))
        .flatMap((data) =>
          data
            .at(reference.at('valuesKey').string ?? 'values.yaml')
            .embedded()
            .slice(0, 1),
        ),
    );
}

function readValueStores(root: Node): Resource[] {
  const store = resourceAt(root, '', 'ConfigMap', 'Secret');
  return store ? [store] : [];
}

function declaredReleases(cluster: Cluster): Release[] {
  const byPath = new Map(cluster.collect(readBareMaps).map((root) => [root.file.path, root]));
  const umbrellas = cluster.collect(readDependencies).map((dependency): Release => {
    const chart = dependency.at('name').string ?? '';
    const file = byPath.get(dependency.file.path.replace(/Chart\.yaml$/, 'values.yaml'));
    const values = file?.at(dependency.at('alias').string ?? chart) ?? dependency.at('values');
    return {
      chart,
      version: dependency.at('version').string,
      node: dependency.at('name'),
      values,
      partial: !values.isSet,
    };
  });
  return [
    ...cluster.collect(readFluxReleases),
    ...cluster.collect(readArgoReleases),
    ...cluster.collect(readK3sReleases),
    ...umbrellas,
    ...cluster.unread.flatMap(kustomizeRelease),
  ];
}

/** An entry of `helmCharts`. A kustomization is no object of the cluster, and a chart that was read speaks for itself. */
function kustomizeRelease({ at, isValues }: Unread): Release[] {
  const entry = at instanceof Node && !isValues && at.step === 'name' ? at.parent : undefined;
  if (entry?.parent?.step !== 'helmCharts') return [];
  const node = entry.at('name');
  return [
    {
      chart: lastSegment(node),
      version: entry.at('version').string,
      namespace: entry.at('namespace').text ?? Node.root(entry.doc).at('namespace').text,
      node,
      values: entry.at('valuesInline'),
      partial: entry.at('valuesFile').isSet || entry.at('additionalValuesFiles').isSet,
    },
  ];
}

function readBareMaps(root: Node): Node[] {
  return isMap(root.value) && !root.at('kind').isSet ? [root] : [];
}

function readDependencies(root: Node): Node[] {
  return /(^|\/)Chart\.yaml$/.test(root.file.path) ? root.at('dependencies').items() : [];
}

function readFluxReleases(root: Node): Release[] {
  const resource = resourceAt(root, 'helm.toolkit.fluxcd.io', 'HelmRelease');
  if (!resource) return [];
  const spec = root.at('spec');
  // With `chartRef`, the source object is by custom named after its chart.
  const node = spec.at('chartRef').isSet ? spec.at('chartRef', 'name') : spec.at('chart', 'spec', 'chart');
  return [
    {
      chart: lastSegment(node),
      version: spec.at('chart', 'spec', 'version').string,
      namespace: spec.at('targetNamespace').text ?? resource.namespace,
      node,
      values: spec.at('values'),
      valuesFrom: spec.at('valuesFrom'),
      partial: spec.at('valuesFrom').isSet || spec.at('chart', 'spec', 'valuesFiles').isSet,
    },
  ];
}

function readArgoReleases(root: Node): Release[] {
  const resource = resourceAt(root, 'argoproj.io', 'Application', 'ApplicationSet');
  if (!resource) return [];
  const spec = resource.kind === 'Application' ? root.at('spec') : root.at('spec', 'template', 'spec');
  return [spec.at('source'), ...spec.at('sources').items()].flatMap((source) => {
    const node = source.at('chart');
    if (node.string === undefined) return [];
    const helm = source.at('helm');
    const inline = helm.at('valuesObject').isSet ? helm.at('valuesObject') : helm.at('values').embedded()[0];
    return {
      chart: lastSegment(node),
      version: source.at('targetRevision').string,
      namespace: spec.at('destination', 'namespace').text,
      node,
      values: inline ?? helm.at('values'),
      parameters: helm.at('parameters'),
      partial: helm.at('valueFiles').isSet || helm.at('parameters').isSet,
    };
  });
}

/** For the Helm controller of K3s and RKE2. */
function readK3sReleases(root: Node): Release[] {
  const resource = resourceAt(root, 'helm.cattle.io', 'HelmChart');
  if (!resource) return [];
  const spec = root.at('spec');
  return [
    {
      chart: lastSegment(spec.at('chart')),
      version: spec.at('version').string,
      namespace: spec.at('targetNamespace').text ?? resource.namespace,
      node: spec.at('chart'),
      values: spec.at('valuesContent').embedded()[0] ?? spec.at('values'),
      // `set` and a HelmChartConfig may add more.
      partial: true,
    },
  ];
}

function lastSegment(node: Node): string {
  return node.string?.split('/').at(-1) ?? '';
}
