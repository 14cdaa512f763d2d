import { existsSync, statSync } from 'node:fs';
import type { SourceFile } from '../model/document';
import { folderOf, foldersAbove } from '../model/paths';
import { chartFoldersOf } from '../workspace/charts';
import { CONFIG_NAMES, isConfigName, pathsNamedBy } from '../workspace/config';
import { readSource, readSourceIfAny, unreadable, UnreadableFile } from './files';
import { walk, type WalkOptions } from './walk';

/** The nearest `.carveout.yaml` in this folder or above it, within its git repository. */
export function configAbove(folder: string): SourceFile | undefined {
  for (const candidate of foldersAbove(`${folder}/`)) {
    const [config] = CONFIG_NAMES.flatMap((name) => readSourceIfAny(`${candidate}/${name}`) ?? []);
    if (config || existsSync(`${candidate}/.git`)) return config;
  }
  return undefined;
}

/** `Chart.yaml` and `values.yaml` of the chart that a file is a template of. */
function chartFilesOf(path: string): SourceFile[] {
  return chartFoldersOf(path).flatMap((folder) => {
    const chart = readSourceIfAny(`${folder}/Chart.yaml`);
    const values = chart && readSourceIfAny(`${folder}/values.yaml`);
    return [chart ?? [], values ?? []].flat();
  });
}

/** A file, or the manifests below a folder. Throws `UnreadableFile`. */
export async function readPath(path: string, options?: WalkOptions): Promise<SourceFile[]> {
  try {
    if (!statSync(path).isDirectory()) return [readSource(path)];
  } catch (error) {
    throw unreadable(path, error);
  }
  const sources: SourceFile[] = [];
  for await (const source of walk(path, options)) sources.push(source);
  return sources;
}

/**
 * The files that `sources` need and lack: the configuration above `folder`, their charts' own files,
 * and the values files and policy folders that a configuration names.
 */
export async function contextFiles(
  folder: string,
  sources: readonly SourceFile[],
  options: WalkOptions & { config?: SourceFile } = {},
): Promise<SourceFile[]> {
  const known = new Map(sources.map((source) => [source.path, source]));
  const add = (files: readonly SourceFile[]): void => {
    for (const file of files) if (!known.has(file.path)) known.set(file.path, file);
  };
  const count = known.size;
  const top = options.config ?? configAbove(folder);
  add(top ? [top] : []);
  const templates = sources.filter(({ path }) =>
    chartFoldersOf(path).some((chart) => !known.has(`${chart}/Chart.yaml`)),
  );
  add([...new Map(templates.map(({ path }) => [folderOf(path), path])).values()].flatMap(chartFilesOf));

  const charts = [...known.keys()].filter((path) => path.endsWith('/Chart.yaml')).map(folderOf);
  for (const source of [...known.values()].filter(
    (each) => each.path === top?.path || isConfigName(each.path),
  )) {
    const { policies, valuesFiles } = pathsNamedBy(source, charts);
    for (const places of valuesFiles) {
      const found = places.flatMap((path) => readSourceIfAny(path) ?? []);
      add(found);
      if (found.length === 0 && charts.length > 0)
        options.onUnreadable?.(
          new UnreadableFile(places[0], 'helm.valuesFiles lists it, but it is neither there nor in a chart'),
        );
    }
    for (const path of policies) {
      add(
        await readPath(path, options).catch(
          (error: unknown) => (options.onUnreadable?.(unreadable(path, error)), []),
        ),
      );
    }
  }
  return [...known.values()].slice(count);
}
