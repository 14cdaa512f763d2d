import { isClusterScoped } from '../engines/requests/kinds';
import { readZarfPackages, shippedFiles } from '../engines/uds/zarf';
import { groupBy, uniqueBy } from '../model/collections';
import type { Node } from '../model/node';
import { baseName } from '../model/paths';
import { display, Unknown, type Text } from '../model/unknown';
import { get, isList, isMap, withValue, type Value } from '../model/value';

const SEVERAL = new Unknown('Zarf packages put it in several namespaces', 'template');

export function isZarfName(path: string): boolean {
  return baseName(path) === 'zarf.yaml';
}

/** For each file under `manifests`, where Zarf puts those of its objects that name no namespace. */
export function shippedNamespaces(roots: readonly Node[]): Map<string, Text> {
  const shipped = groupBy(roots.flatMap(readZarfPackages).flatMap(shippedFiles), ({ path }) => path);
  return new Map(
    [...shipped].flatMap(([path, listings]) => {
      const namespaces = listings.flatMap(({ manifest }) => manifest.at('namespace').text ?? []);
      const [only, ...others] = uniqueBy(namespaces, display);
      return only === undefined ? [] : [[path, others.length > 0 ? SEVERAL : only] as const];
    }),
  );
}

export function withDefaultNamespace(object: Value, namespace: Text): Value {
  const [kind, items, metadata] = ['kind', 'items', 'metadata'].map((key) => get(object, key));
  if (typeof kind !== 'string') return object;
  if (kind.endsWith('List') && isList(items))
    return withValue(
      object,
      ['items'],
      items.map((item) => withDefaultNamespace(item, namespace)),
    );
  const isPlaced = isClusterScoped(kind) || !isMap(metadata) || (get(metadata, 'namespace') ?? '') !== '';
  return isPlaced ? object : withValue(object, ['metadata', 'namespace'], namespace);
}
