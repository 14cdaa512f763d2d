import type { Doc } from '../../model/document';
import type { Node } from '../../model/node';
import { isUnknown } from '../../model/unknown';
import { asList, get, isList, isMap, sameValue, toJson, withValue } from '../../model/value';
import type { Json, Path, Step, Value } from '../../model/value';
import { isJsonList } from '../write';
import { changeCollection } from './collections';
import { childrenOf, isAlias, isUnshared, isWritten, type Change } from './place';
import { replaceValue } from './values';

interface Pending {
  readonly node: Node;
  /** What a collection gains, or what replaces the value. */
  value: Value;
  replaces: boolean;
  readonly removed: Set<Step>;
}

/** Gathers the edits of one fix by the written place that they change, so that they compose. */
export class Plan {
  private readonly pending = new Map<Doc, Map<string, Pending>>();

  /** Each of these three tells whether it could be planned. */
  set(node: Node, value: Json): boolean {
    if (!isWritten(node)) return this.add(node, () => value);
    if (sameValue(toJson(node.value), value)) return true;
    if (isList(node.value) && isJsonList(value) && !isAlias(node)) return this.setList(node, value);
    if (isMap(node.value) && isMap(value) && !isAlias(node)) {
      const dropped = node.entries().filter(([key]) => !Object.hasOwn(value, key));
      const entries = Object.entries(value as Record<string, Json>);
      return (
        dropped.every(([, child]) => this.remove(child)) &&
        entries.every(([key, inner]) => this.set(node.at(key), inner))
      );
    }
    Object.assign(this.at(node), { value, replaces: true });
    return true;
  }

  append(node: Node, values: readonly Json[]): boolean {
    if (isWritten(node) && node.isSet && !isList(node.value)) return false;
    return this.add(node, (earlier) => [...asList(earlier), ...values]);
  }

  remove({ parent, step }: Node): boolean {
    if (parent && step !== undefined) this.at(parent).removed.add(step);
    return parent !== undefined;
  }

  /** Inner places come first, since they end where the outer ones do. */
  changes(): [Node, Change[] | undefined][] {
    return [...this.pending.values()]
      .flatMap((places) => [...places.values()])
      .sort((a, b) => b.node.path.length - a.node.path.length)
      .map((pending) => [pending.node, changesOf(pending)]);
  }

  private setList(node: Node, values: readonly Json[]): boolean {
    const items = childrenOf(node);
    if (items.length === values.length)
      return items.every((item, index) => this.set(item, values[index] ?? null));
    let kept = 0;
    for (const item of items) {
      if (kept < values.length && sameValue(toJson(item.value), values[kept] ?? null)) kept++;
      else this.remove(item);
    }
    return this.append(node, values.slice(kept));
  }

  private add(node: Node, update: (earlier: Value | undefined) => Value): boolean {
    let anchor = node;
    while (anchor.parent && !isWritten(anchor)) anchor = anchor.parent;
    if (isUnknown(anchor.value)) return false;
    const pending = this.at(anchor);
    let path: Path = node.path.slice(anchor.path.length);
    const [first, ...rest] = path;
    if (!pending.replaces && first !== undefined) {
      if (isList(anchor.value) !== (typeof first === 'number')) return false;
      if (isList(anchor.value) && typeof first === 'number') path = [first - anchor.value.length, ...rest];
    }
    pending.value = withValue(pending.value, path, update(get(pending.value, ...path)));
    return true;
  }

  private at(node: Node): Pending {
    const places = this.pending.get(node.doc) ?? new Map<string, Pending>();
    this.pending.set(node.doc, places);
    const key = JSON.stringify(node.path);
    const value = isList(node.value) ? [] : isMap(node.value) ? {} : null;
    const pending = places.get(key) ?? { node, value, replaces: value === null, removed: new Set() };
    places.set(key, pending);
    return pending;
  }
}

function changesOf({ node, value, replaces, removed }: Pending): Change[] | undefined {
  if (!isUnshared(node) || isAlias(node)) return undefined;
  return replaces ? replaceValue(node, toJson(value)) : changeCollection(node, toJson(value), removed);
}
