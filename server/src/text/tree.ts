import type { Span, TextProblem } from '../model/document';
import { perObject } from '../model/memo';
import type { Unknown } from '../model/unknown';
import type { Step } from '../model/value';

export type ScalarStyle = 'plain' | 'single' | 'double' | 'literal' | 'folded';

/** A value that is not written, as in `key:`, is an empty plain scalar. */
export interface Scalar extends Span {
  readonly type: 'scalar';
  readonly style: ScalarStyle;
  readonly value: null | boolean | number | string | Unknown;
  /** For a string with holes: its text, with a mark for each. */
  readonly marked?: string;
}

/** A list element with its dash. */
export interface Item {
  readonly start: number;
  readonly value: Tree;
}

export interface Entry extends Item {
  readonly name: string;
  readonly key: Span;
}

export interface MapTree extends Span {
  readonly type: 'map';
  readonly flow: boolean;
  readonly entries: readonly Entry[];
  readonly more?: Unknown;
}

export interface ListTree extends Span {
  readonly type: 'list';
  readonly flow: boolean;
  readonly items: readonly Item[];
}

interface Alias extends Span {
  readonly type: 'alias';
  readonly target: Tree;
}

/** One document's syntax: only what values and spans need. Offsets count from the document's start. */
export type Tree = Scalar | MapTree | ListTree | Alias;

export interface Parsed {
  /** Undefined for an empty document. */
  readonly tree: Tree | undefined;
  /** The first one; those after it are mostly its echoes. */
  readonly problem?: TextProblem;
}

const MERGE_KEY = '<<';

export function plainScalar(value: Scalar['value'], start: number, end = start): Scalar {
  return { type: 'scalar', style: 'plain', value, start, end };
}

export function isEmpty(tree: Tree): boolean {
  return tree.start === tree.end;
}

export function resolved(tree: Tree): Exclude<Tree, Alias> {
  return tree.type === 'alias' ? resolved(tree.target) : tree;
}

/** The maps that a `<<` entry brings in, the weakest first. Undefined for any other entry. */
export function mergedMaps({ name, key, value }: Entry): MapTree[] | undefined {
  if (name !== MERGE_KEY || key.end - key.start !== MERGE_KEY.length) return undefined;
  const source = resolved(value);
  const maps = source.type === 'list' ? source.items.map((item) => resolved(item.value)) : [source];
  return maps.every((map) => map.type === 'map') ? maps.reverse() : undefined;
}

/** The entry or element that gives the value at `step`, through aliases and merges. */
export function childOf(tree: Tree, step: Step): Item | Entry | undefined {
  const parent = resolved(tree);
  if (parent.type === 'list') return typeof step === 'number' ? parent.items[step] : undefined;
  return parent.type === 'map' && typeof step === 'string' ? entriesByName(parent).get(step) : undefined;
}

const entriesByName = perObject((tree: MapTree): ReadonlyMap<string, Entry> => {
  const byName = new Map<string, Entry>();
  for (const entry of tree.entries) {
    const maps = mergedMaps(entry);
    if (!maps) byName.set(entry.name, entry);
    else for (const map of maps) for (const [name, merged] of entriesByName(map)) byName.set(name, merged);
  }
  return byName;
});
