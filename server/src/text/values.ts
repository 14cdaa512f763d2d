import type { TextProblem } from '../model/document';
import { isUnknown, type Unknown } from '../model/unknown';
import { isMap, MORE_KEYS, type Value } from '../model/value';
import { quote } from '../model/wording';
import { mergedMaps, type MapTree, type Tree } from './tree';

export type OpenMap = Record<string, Value> & { [MORE_KEYS]?: Unknown };

/** Plain assignment would change the prototype for one key. */
export function setKey(map: OpenMap, key: string, value: Value): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Turns a tree into its value. Of two equal keys the last wins, as in kubectl. */
export class ValueBuilder {
  readonly duplicates: TextProblem[] = [];

  build(tree: Tree, isAliased = false): Value {
    switch (tree.type) {
      case 'scalar':
        return tree.value;
      case 'alias':
        return this.build(tree.target, true);
      case 'list':
        return tree.items.map((item) => this.build(item.value, isAliased));
      case 'map':
        return this.buildMap(tree, isAliased);
    }
  }

  private buildMap(tree: MapTree, isAliased: boolean): Value {
    const map: OpenMap = {};
    let onlyMerged: Set<string> | undefined;
    for (const entry of tree.entries) {
      const value = this.build(entry.value, isAliased);
      if (mergedMaps(entry)) {
        onlyMerged ??= new Set();
        for (const source of [value].flat().reverse()) merge(map, source, onlyMerged);
      } else if (entry.name === '<<' && isUnknown(value)) map[MORE_KEYS] = value.opaque;
      else {
        if (Object.hasOwn(map, entry.name) && !onlyMerged?.delete(entry.name) && !isAliased)
          this.duplicates.push({
            type: 'duplicate-key',
            message: `The key ${quote(entry.name)} is repeated`,
            span: entry.key,
          });
        setKey(map, entry.name, value);
      }
    }
    if (tree.more) map[MORE_KEYS] = tree.more;
    return map;
  }
}

/** Kubernetes merges where `<<` stands, so it also overrides the keys above it. */
function merge(map: OpenMap, source: Value, onlyMerged: Set<string>): void {
  if (!isMap(source)) return;
  for (const [key, value] of Object.entries(source)) {
    if (!Object.hasOwn(map, key)) onlyMerged.add(key);
    setKey(map, key, value);
  }
  if (source[MORE_KEYS]) map[MORE_KEYS] = source[MORE_KEYS];
}
