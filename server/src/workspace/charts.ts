import { unique } from '../model/collections';
import type { Node } from '../model/node';
import { baseName, folderOf, foldersAbove, resolvePath } from '../model/paths';
import { Unknown } from '../model/unknown';
import { asList, get, isMap, MORE_KEYS, withValue, type Value, type ValueMap } from '../model/value';
import type { ChartContext } from '../text/read';
import type { Config } from './config';

export interface Chart extends ChartContext {
  /** What the configured values files lay over the chart's own. */
  readonly chosenValues: ValueMap;
  /** The chart whose `charts/` folder holds this one. */
  readonly parent: Chart | undefined;
  /** What its parent calls it. Each alias is an installation with values of its own. */
  readonly names: readonly string[];
}

/** The first document of a file, if the workspace has it. */
type ReadRoot = (path: string) => Node | undefined;

/** The folders that are charts if they hold a `Chart.yaml`, for a file that is then a template. */
export function chartFoldersOf(path: string): string[] {
  if (!path.includes('/templates/')) return [];
  return foldersAbove(path).flatMap((folder) => (baseName(folder) === 'templates' ? [folderOf(folder)] : []));
}

/** The chart whose `charts` folder holds this one. */
export function parentFolderOf(root: string): string | undefined {
  return baseName(folderOf(root)) === 'charts' ? folderOf(folderOf(root)) : undefined;
}

/** `subcharts` are the charts in its `charts` folder, which Helm installs even if `dependencies` omits them. */
export function readChart(
  root: string,
  subcharts: readonly string[],
  read: ReadRoot,
  config: Config,
): Chart | undefined {
  const found = readAsWritten(root, read, config);
  if (found?.values === undefined) return found;
  // Helm fills what a chart leaves out under a dependency's name from that dependency's own values.
  const values = unique([
    ...asList(get(found.chart, 'dependencies')).map((entry) => get(entry, 'alias') ?? get(entry, 'name')),
    ...subcharts.flatMap((folder) => namesOf(read(`${folder}/Chart.yaml`)?.value ?? {}, found)),
  ])
    .filter((name) => typeof name === 'string')
    .reduce<Value>((all, name) => withValue(all, [name], opened(get(all, name) ?? {})), found.values);
  return { ...found, values };
}

function opened(value: Value): Value {
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, inner]): [string, Value] => [key, opened(inner)]);
  return { ...Object.fromEntries(entries), [MORE_KEYS]: new Unknown('a dependency may set it', 'template') };
}

function readAsWritten(root: string, read: ReadRoot, config: Config): Chart | undefined {
  const { helm, folder } = config;
  const chart = read(`${root}/Chart.yaml`)?.value;
  if (chart === undefined) return undefined;
  const above = parentFolderOf(root);
  const parent = above === undefined ? undefined : readAsWritten(above, read, config);
  const names = namesOf(chart, parent);
  const name = names.length === 1 ? names[0] : undefined;
  const layers = parent
    ? [get(parent.values, name ?? ''), { global: get(parent.values, 'global') ?? {} }]
    : helm.valuesFiles.map(
        (file) => (read(resolvePath(root, file)) ?? read(resolvePath(folder, file)))?.value,
      );
  const chosenValues = layers
    .filter(isMap)
    .reduce<ValueMap>((below, above) => mergeValues(below, above, 'keep'), {});
  const own = read(`${root}/values.yaml`)?.value;
  const isAmbiguous = names.length > 1 || (parent !== undefined && parent.names.length > 1);
  const hasValues = !isAmbiguous && (own !== undefined || Object.keys(chosenValues).length > 0);
  return {
    root,
    chart: withValue(chart, ['name'], name),
    parent,
    names,
    chosenValues,
    values: hasValues ? mergeValues(isMap(own) ? own : {}, chosenValues, 'delete') : undefined,
    release: { name: helm.releaseName, namespace: helm.namespace },
  };
}

function namesOf(chart: Value, parent: Chart | undefined): string[] {
  const name = get(chart, 'name');
  const uses = asList(get(parent?.chart, 'dependencies')).filter((entry) => get(entry, 'name') === name);
  const names = uses.length > 0 ? uses.map((entry) => get(entry, 'alias') ?? name) : [name];
  return names.filter((each) => typeof each === 'string');
}

/** Helm merges maps and replaces all else. A null deletes one of the chart's own values. */
function mergeValues(below: ValueMap, above: ValueMap, nulls: 'keep' | 'delete'): ValueMap {
  const merged = new Map<string, Value>(Object.entries(below));
  for (const [key, value] of Object.entries(above)) {
    const current = merged.get(key);
    if (value === null && nulls === 'delete') merged.delete(key);
    else merged.set(key, isMap(current) && isMap(value) ? mergeValues(current, value, nulls) : value);
  }
  return Object.fromEntries(merged);
}
