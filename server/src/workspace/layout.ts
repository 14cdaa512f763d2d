import { groupBy, uniqueBy } from '../model/collections';
import { assumedDoc, type SourceFile } from '../model/document';
import { Node } from '../model/node';
import { folderOf, foldersAbove, isInside } from '../model/paths';
import type { Text } from '../model/unknown';
import { readDocs } from '../text/read';
import { chartFoldersOf, parentFolderOf, readChart, type Chart } from './charts';
import { isConfigName, readConfig, type Config } from './config';
import {
  findOverlays,
  isKustomizationName,
  readKustomization,
  type Kustomization,
  type Overlay,
} from './kustomize/overlays';
import { isZarfName, shippedNamespaces } from './zarf';

export interface LayoutOptions {
  /** The folder that globs start from when no `.carveout.yaml` is among the files. */
  readonly root: string;
  /** A configuration that governs every file, or only those with no `.carveout.yaml` above them. */
  readonly config?: { readonly path: string; readonly governs: 'all' | 'rest' };
}

/** What the files that steer other files say: configurations, charts, kustomizations and Zarf packages. */
export class Layout {
  readonly overlays: readonly Overlay[];
  private readonly configPaths: ReadonlySet<string>;
  private readonly configs = new Map<string, Config>();
  private readonly fallback: Config;
  private readonly charts = new Map<string, Chart>();
  private readonly routes: ReadonlyMap<string, readonly Overlay['resources'][number][]>;
  private readonly patchFiles: ReadonlySet<string>;
  private readonly shipped: ReadonlyMap<string, Text>;
  /** Every path that was asked for, found or not. */
  private readonly consulted = new Set<string>();

  constructor(
    sources: ReadonlyMap<string, SourceFile>,
    private readonly options: LayoutOptions,
  ) {
    const paths = [...sources.keys()].sort();
    const read = (path: string): readonly Node[] => {
      const source = sources.get(path);
      this.consulted.add(path);
      return source ? readDocs(source).map((doc) => Node.root(doc)) : [];
    };
    const configAt = (path: string, folder: string): Config =>
      readConfig(read(path)[0] ?? Node.root(assumedDoc({}, '')), folder);
    this.configPaths = new Set(uniqueBy(paths.filter(isConfigName), folderOf));
    for (const path of options.config?.governs === 'all' ? [] : this.configPaths) {
      this.configs.set(folderOf(path), configAt(path, folderOf(path)));
    }
    const folder = options.config ? folderOf(options.config.path) : options.root;
    this.fallback = this.configs.get(folder) ?? configAt(options.config?.path ?? '', folder);

    const chartRoots = paths.filter((path) => path.endsWith('/Chart.yaml')).map(folderOf);
    const subcharts = groupBy(chartRoots, parentFolderOf);
    for (const root of chartRoots) {
      const config = this.configOf(`${root}/Chart.yaml`);
      const chart = readChart(root, subcharts.get(root) ?? [], (file) => read(file)[0], config);
      if (chart) this.charts.set(chart.root, chart);
    }

    const kustomizations = paths
      .filter((path) => isKustomizationName(path) && !this.isExcluded(path))
      .flatMap((path) => read(path).slice(0, 1))
      .map((node) => readKustomization(node, read));
    this.overlays = findOverlays(kustomizations);
    this.routes = groupBy(
      this.overlays.flatMap(({ resources }) => resources),
      ({ path }) => path,
    );
    this.patchFiles = new Set(
      kustomizations.flatMap(({ patchFiles }) => patchFiles).filter((path) => !this.routes.has(path)),
    );
    this.shipped = shippedNamespaces(
      paths.filter((path) => isZarfName(path) && !this.isExcluded(path)).flatMap(read),
    );
  }

  /** Whether a change to this path can change how other files are read. */
  dependsOn(path: string): boolean {
    return (
      this.consulted.has(path) ||
      isConfigName(path) ||
      isKustomizationName(path) ||
      isZarfName(path) ||
      path.endsWith('/Chart.yaml')
    );
  }

  isConfig(path: string): boolean {
    return this.configPaths.has(path) || path === this.options.config?.path;
  }

  /** The nearest one above the file. */
  configOf(path: string): Config {
    if (this.configs.size === 0) return this.fallback;
    for (const folder of foldersAbove(path)) {
      const config = this.configs.get(folder);
      if (config) return config;
    }
    return this.fallback;
  }

  isExcluded(path: string): boolean {
    const { folder, include, exclude } = this.configOf(path);
    return !this.isConfig(path) && isInside(folder, path) && (exclude(path) || include?.(path) === false);
  }

  /** The configurations that name this file under `policies`. */
  borrowersOf(path: string): Config[] {
    return [...new Set([this.fallback, ...this.configs.values()])].filter(({ policies }) =>
      policies.some((policy) => policy === path || isInside(policy, path)),
    );
  }

  /** The chart that this file is a template of. */
  chartOf(path: string): Chart | undefined {
    return chartFoldersOf(path).flatMap((root) => this.charts.get(root) ?? [])[0];
  }

  /** For each overlay that deploys this file, the kustomizations on the way. */
  routesOf(path: string): (readonly Kustomization[])[] {
    return (this.routes.get(path) ?? []).map(({ through }) => through);
  }

  /** Where a Zarf package puts those objects of the file that name no namespace. */
  shippedNamespaceOf(path: string): Text | undefined {
    return this.shipped.get(path);
  }

  /** A patch is part of an object, and must not be judged as a whole one. */
  isPatch(path: string): boolean {
    return this.patchFiles.has(path);
  }
}
