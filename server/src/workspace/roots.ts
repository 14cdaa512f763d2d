import type { Doc, SourceFile } from '../model/document';
import { perObject } from '../model/memo';
import { Node } from '../model/node';
import { get, isList, isMap, withValue, type Value } from '../model/value';
import { childrenOf } from '../text/edit/place';

/** Documents that carry Helm values. A values file itself has no kind. */
const VALUES_HOLDERS = [
  undefined,
  'HelmRelease',
  'Application',
  'ApplicationSet',
  'HelmChart',
  'HelmChartConfig',
];
const NESTED_GROUP = /^((policies\.)?kyverno\.io|uds\.dev)\//;
const MAY_NEST = /kyverno\.io\/|uds\.dev\//;
const mayNest = perObject(({ text }: SourceFile) => MAY_NEST.test(text));

/** The objects in a document: itself, the items of a list, and policies and exceptions inside Helm values. */
export const rootsOf = perObject((doc: Doc): readonly Node[] => objectsAt(Node.root(doc)));

function objectsAt(node: Node): Node[] {
  const kind = node.at('kind').string;
  if (isList(node.value)) return node.items().filter(isObject).flatMap(objectsAt);
  if (listedItems(node.value)) return node.at('items').items().flatMap(objectsAt);
  return VALUES_HOLDERS.includes(kind) && mayNest(node.file) ? [node, ...nestedIn(node)] : [node];
}

/** Changes an object, or each of those in a `kind: List`. */
export function changeObjects(value: Value, change: (object: Value) => Value): Value {
  const items = listedItems(value);
  if (items)
    return withValue(
      value,
      ['items'],
      items.map((item) => changeObjects(item, change)),
    );
  return typeof get(value, 'kind') === 'string' ? change(value) : value;
}

function listedItems(value: Value | undefined): readonly Value[] | undefined {
  const [kind, items] = [get(value, 'kind'), get(value, 'items')];
  return typeof kind === 'string' && kind.endsWith('List') && isList(items) ? items : undefined;
}

function nestedIn(holder: Node): Node[] {
  return childrenOf(holder).flatMap((node) => {
    // A patch names its target with the same keys, but is no object of its own.
    if (typeof node.step === 'string' && /^(patch|postRenderers)/.test(node.step)) return [];
    if (node.string !== undefined) {
      const embedded = node.string.includes('\n') && MAY_NEST.test(node.string) ? node.embedded() : [];
      return embedded.flatMap((root) => (isNested(root) ? [root] : nestedIn(root)));
    }
    return isNested(node) ? [node] : nestedIn(node);
  });
}

function isObject(node: Node): boolean {
  return node.at('apiVersion').string !== undefined && node.at('kind').string !== undefined;
}

function isNested(node: Node): boolean {
  return (
    isMap(node.value) &&
    isObject(node) &&
    NESTED_GROUP.test(node.at('apiVersion').string ?? '') &&
    node.at('spec').isSet
  );
}
