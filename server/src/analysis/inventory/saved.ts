import { uniqueBy } from '../../model/collections';
import { assumedDoc, type SourceFile, type StoredDoc } from '../../model/document';
import { Node } from '../../model/node';
import { folderOf, relativePath, resolvePath } from '../../model/paths';
import { toJson, type Json, type Value } from '../../model/value';
import { isJsonList, toYaml } from '../../text/write';
import { settingsIn } from '../../workspace/config';
import type { Overrides, Snapshot } from '../../workspace/snapshot';
import {
  compareText,
  damaged,
  isJsonMap,
  parseStored,
  storedFormatOf,
  storedText,
  type JsonMap,
} from '../../workspace/stored';
import { decodeValue, encodeValue } from './holes';
import { keptObjects } from './kept';

/** Makes a snapshot again. */
export interface Saved {
  readonly sources: readonly SourceFile[];
  /** The flags that it was saved with. */
  readonly overrides: Overrides;
}

/** The same files give the same text on any day. `entries` are for the people who review it; only `files` are read back. */
export function savedText(snapshot: Snapshot, entries: readonly object[]): string {
  const { root, overrides: { engines, kubernetesVersion, kyverno } = {} } = snapshot.options;
  const files = [...keptObjects(snapshot)]
    .map(([path, docs]) => ({ file: relativePath(root, path), ...encodeDocs(docs, path) }))
    .sort((a, b) => compareText(a.file, b.file));
  const settings = {
    engines,
    kubernetes: kubernetesVersion === undefined ? undefined : { version: kubernetesVersion },
    kyverno: (kyverno?.version ?? kyverno?.catalog) === undefined ? undefined : kyverno,
  };
  return storedText('inventory', { entries, settings, files });
}

/** `branches` go by the position of their object. */
function encodeDocs(docs: readonly StoredDoc[], path: string): { objects: Json[]; branches?: JsonMap } {
  const encode = (value: Value): Json => encodeValue(value, path);
  const branches = docs.flatMap(({ branches: values = [] }, index) =>
    values.length > 0 ? [[index, uniqueBy(values.map(encode), (json) => JSON.stringify(json))] as const] : [],
  );
  return {
    objects: docs.map(({ value }) => encode(value)),
    ...(branches.length > 0 && { branches: Object.fromEntries(branches) }),
  };
}

/**
 * Undefined when the file is none of Carveout's. Throws `StoredFileError` for a baseline of findings, a damaged
 * file or a newer version. Its paths start at `root`, the working folder.
 */
export function readSaved(source: SourceFile, root = folderOf(source.path)): Saved | undefined {
  if (!storedFormatOf(source.text)) return undefined;
  const { files, settings } = parseStored(source, 'inventory');
  if (!isJsonList(files)) throw damaged(source, 'inventory', 'it has no list of files');
  const sourceOf = (item: Json): SourceFile => {
    const { file, objects, branches } = isJsonMap(item) ? item : {};
    if (typeof file !== 'string' || !isJsonList(objects))
      throw damaged(source, 'inventory', 'one of its files lacks a name or its objects');
    const stored = objects.map((object, index) => {
      const own = isJsonMap(branches) ? branches[index] : undefined;
      return { value: decodeValue(object), branches: isJsonList(own) ? own.map(decodeValue) : [] };
    });
    const path = file.startsWith('<') ? file : resolvePath(root, file);
    return { path, stored, text: stored.map(({ value }) => toYaml(toJson(value))).join('---\n') };
  };
  return {
    sources: files.map(sourceOf),
    overrides: settingsIn(Node.root(assumedDoc(settings ?? {}, 'settings'))),
  };
}
