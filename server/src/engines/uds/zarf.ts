import type { Cluster } from '../../model/cluster';
import { groupBy } from '../../model/collections';
import type { SourceFile } from '../../model/document';
import type { Node } from '../../model/node';
import { folderOf, resolvePath } from '../../model/paths';
import type { Text } from '../../model/unknown';

export interface ZarfPackage {
  readonly node: Node;
  readonly folder: string;
  readonly components: readonly Node[];
  /** The items of every component's `manifests`. */
  readonly manifests: readonly Node[];
}

export function readZarfPackages(root: Node): ZarfPackage[] {
  if (root.at('kind').value !== 'ZarfPackageConfig') return [];
  const components = root.at('components').items();
  const manifests = components.flatMap((component) => component.at('manifests').items());
  return [{ node: root, folder: folderOf(root.file.path), components, manifests }];
}

function manifestsByFile(cluster: Cluster): Map<string, { manifest: Node }[]> {
  const shipped = cluster.collect(readZarfPackages).flatMap(({ folder, manifests }) =>
    manifests.flatMap((manifest) =>
      manifest
        .at('files')
        .items()
        .flatMap(({ string }) =>
          string === undefined ? [] : [{ manifest, path: resolvePath(folder, string) }],
        ),
    ),
  );
  return groupBy(shipped, ({ path }) => path);
}

/** The `manifests` item that lists the file. */
export function shippingManifest(cluster: Cluster, file: SourceFile): Node | undefined {
  return cluster.derive(manifestsByFile).get(file.path)?.[0]?.manifest;
}

/** Where Zarf puts those objects of the file that name no namespace. */
export function shippedNamespace(cluster: Cluster, file: SourceFile): Text | undefined {
  return shippingManifest(cluster, file)?.at('namespace').text;
}
