import { realpathSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { groupBy } from '../../model/collections';
import { Node } from '../../model/node';
import { relativePath, resolvePath } from '../../model/paths';
import { get, isList, isMap, withValue, type Value } from '../../model/value';
import { readDocs } from '../../text/read';
import { KUSTOMIZATION_NAMES } from '../../workspace/kustomize/overlays';
import { corePath, readSourceIfAny } from '../files';
import { ProgramFailure, runProgram } from '../program';
import { objectsIn } from './helm';
import { inScratchFolder, type Output } from './scratch';

const ORIGIN = ['metadata', 'annotations', 'config.kubernetes.io/origin'];
const RUNS_SOMETHING = [
  'generators',
  'transformers',
  'validators',
  'helmCharts',
  'helmChartInflationGenerator',
];
const INCLUDES = ['resources', 'bases', 'components'];
/** Kustomize downloads whatever file is given as a URL, under any of these. */
const NAMES_FILES = [
  'patches',
  'patchesStrategicMerge',
  'patchesJson6902',
  'crds',
  'configurations',
  'openapi',
  'replacements',
  'configMapGenerator',
  'secretGenerator',
];
/** Kustomize tries these as repositories before it looks on disk. */
const LOOKS_REMOTE = /^([a-z][a-z0-9+.-]*::?\/\/|git::|[^/]*@|github\.com[/:])/i;
/** Kustomize tells of each folder on its way before it comes to the cause. */
const WAY_DOWN = /accumulating resources: accumulation err=.*?recursed accumulation of path '[^']*': /g;

/** Builds through a kustomization of our own, which asks each object for the file that it came from. */
export function renderOverlay(folder: string, signal: AbortSignal | undefined): Promise<Output> {
  return inScratchFolder(async (cwd, env) => {
    refuseUnlessLocal(folder, new Set());
    const real = corePath(realpathSync(folder));
    const wrapper = { resources: [relativePath(cwd, real)], buildMetadata: ['originAnnotations'] };
    await writeFile(`${cwd}/kustomization.yaml`, JSON.stringify(wrapper));
    const printed = await runProgram('kustomize', ['build', '.'], { cwd, env, signal, noise: WAY_DOWN });
    const pathOf = (object: Value): string => {
      const origin = get(object, ...ORIGIN);
      const path = typeof origin === 'string' ? get(objectsIn(origin)[0], 'path') : undefined;
      return typeof path === 'string' ? resolvePath(folder, relativePath(real, resolvePath(cwd, path))) : '';
    };
    const byPath = groupBy(objectsIn(printed.toString()), pathOf);
    return new Map([...byPath].map(([path, objects]) => [path, objects.map(withoutOrigin)]));
  });
}

function withoutOrigin(object: Value): Value {
  const annotations = get(object, ...ORIGIN.slice(0, -1));
  return withValue(
    object,
    isMap(annotations) && Object.keys(annotations).length > 1 ? ORIGIN : ORIGIN.slice(0, -1),
    undefined,
  );
}

/** Reads the kustomizations from disk, as Kustomize will, and refuses whatever would fetch or run something. */
function refuseUnlessLocal(folder: string, seen: Set<string>): void {
  const real = corePath(realpathSync(folder));
  if (seen.has(real)) return;
  seen.add(real);
  const sources = KUSTOMIZATION_NAMES.flatMap((name) => readSourceIfAny(`${real}/${name}`) ?? []);
  for (const doc of sources.flatMap((source) => readDocs(source))) {
    if (doc.problems.length > 0 || doc.origin === 'template')
      throw new ProgramFailure(`${doc.file.path} is not plain, valid YAML.`);
    // Kustomize reads keys in any case.
    const under = (keys: readonly string[]): Node[] =>
      Node.root(doc)
        .entries()
        .flatMap(([key, node]) =>
          keys.some((wanted) => wanted.toLowerCase() === key.toLowerCase()) ? [node] : [],
        );
    const plugin = under(RUNS_SOMETHING).find((node) => node.items().length > 0);
    if (plugin) throw new ProgramFailure(`it uses ${plugin.step}, and Carveout runs no plugin.`);
    const url = under(NAMES_FILES)
      .flatMap(({ value }) => fileNames(value))
      .find((name) => LOOKS_REMOTE.test(name));
    if (url) throw new ProgramFailure(`it needs ${url}, and Carveout downloads nothing.`);
    for (const name of under(INCLUDES).flatMap(({ value }) => fileNames(value))) {
      const path = resolvePath(real, name);
      const found = LOOKS_REMOTE.test(name) ? undefined : statSync(path, { throwIfNoEntry: false });
      if (!found) throw new ProgramFailure(`${name} is not on this disk, and Carveout downloads nothing.`);
      if (found.isDirectory()) refuseUnlessLocal(path, seen);
    }
  }
}

/** Every string that may name a file, also in the form `key=file`. Literals and inline patches name none. */
function fileNames(value: Value | undefined): string[] {
  if (typeof value === 'string')
    return [value, value.slice(value.indexOf('=') + 1)].filter(
      (name, index) => index === 0 || name !== value,
    );
  if (isList(value)) return value.flatMap(fileNames);
  return isMap(value)
    ? Object.entries(value).flatMap(([key, inner]) =>
        /^(literals|patch|options)$/.test(key) ? [] : fileNames(inner),
      )
    : [];
}
