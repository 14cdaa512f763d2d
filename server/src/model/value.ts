import type { Truth } from './truth';
import { display, isUnknown, type Text, type Unknown } from './unknown';

/** On a map that may hold more keys than it shows, such as labels that a template adds to. */
export const MORE_KEYS = Symbol('more keys');

/** JSON as the API server sees it, with holes. An absent value is `undefined`. */
export type Value = null | boolean | number | string | Unknown | readonly Value[] | ValueMap;

export interface ValueMap {
  readonly [key: string]: Value;
  readonly [MORE_KEYS]?: Unknown;
}

export type Step = string | number;
export type Path = readonly Step[];

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isMap(value: Value | undefined): value is ValueMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isUnknown(value);
}

/** An element that stands for any number of elements. If it has a shape, each of them has that shape. */
export function isOpenElement(value: unknown): value is Unknown & { readonly standsFor: 'items' } {
  return isUnknown(value) && value.standsFor === 'items';
}

export function isStringHole(value: unknown): value is Unknown & { readonly standsFor: 'string' } {
  return isUnknown(value) && value.standsFor === 'string';
}

/** A hole that may be of any type, null or left out. It does not prove the key that it stands at. */
export function mayBeAbsent(value: unknown): value is Unknown & { readonly standsFor: 'anything' | 'items' } {
  return isUnknown(value) && value.standsFor !== 'string';
}

/** One step down. Below an unknown, or at a key that a template may add, the answer is unknown. */
export function child(value: Value | undefined, step: Step): Value | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isUnknown(value)) return value.opaque;
  if (isList(value)) return typeof step === 'number' ? value[step] : undefined;
  return Object.hasOwn(value, step) ? value[step] : value[MORE_KEYS];
}

export function hasKey(map: ValueMap, key: string): Truth {
  const value = child(map, key);
  return mayBeAbsent(value) ? value.opaque : Object.hasOwn(map, key) || (map[MORE_KEYS] ?? false);
}

/** Why the map may have other keys than it shows, or fewer. */
export function unknownReasonOnKeys(map: ValueMap): Unknown | undefined {
  return (map[MORE_KEYS] ?? Object.values(map).find(mayBeAbsent))?.opaque;
}

export function get(value: Value | undefined, ...path: Path): Value | undefined {
  let current = value;
  for (let index = 0; index < path.length && current !== undefined; index++)
    current = child(current, path[index] as Step);
  return current;
}

export function asText(value: Value | undefined): Text | undefined {
  return typeof value === 'string' || isUnknown(value) ? value : undefined;
}

/** The elements of a list. An unknown list gives one unknown element, so that it is never read as empty. */
export function asList(value: Value | undefined): readonly Value[] {
  if (isUnknown(value)) return [value.asItems];
  return isList(value) ? value : [];
}

/** A copy with `path` set, or removed when `replacement` is undefined. Missing maps on the way are made. */
export function withValue(value: Value | undefined, path: Path, replacement: Value | undefined): Value {
  return withValueFrom(0, value, path, replacement);
}

function withValueFrom(
  depth: number,
  value: Value | undefined,
  path: Path,
  replacement: Value | undefined,
): Value {
  const step = path[depth];
  if (step === undefined) return replacement ?? null;
  if (isUnknown(value)) return value;
  if (replacement === undefined && child(value, step) === undefined) return value ?? null;
  const next =
    depth === path.length - 1 ? replacement : withValueFrom(depth + 1, child(value, step), path, replacement);
  if (typeof step === 'number')
    return asList(value).toSpliced(step, 1, ...(next === undefined ? [] : [next]));
  const copy = { ...(isMap(value) ? value : {}), [step]: next ?? null };
  if (next === undefined) delete copy[step];
  return copy;
}

/** A label or annotation counts even when null, so a hole with a shape, which is printed after its key, proves it. */
export function hasTag(map: Value | undefined, key: string): Truth {
  if (!isMap(map) || !Object.hasOwn(map, key)) return holeInKeys(map)?.opaque ?? false;
  const value = map[key];
  return mayBeAbsent(value) && value.shape === undefined ? value : true;
}

/** The hole that stands for a map, or for more keys of it. */
export function holeInKeys(value: Value | undefined): Unknown | undefined {
  return isMap(value) ? value[MORE_KEYS] : isUnknown(value) ? value : undefined;
}

/** The first hole at any depth. */
export function firstUnknown(value: Value | undefined): Unknown | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isUnknown(value)) return value;
  for (const inner of isList(value) ? value : Object.values(value)) {
    const found = firstUnknown(inner);
    if (found) return found;
  }
  return isList(value) ? undefined : value[MORE_KEYS];
}

/**
 * Whether two values are written alike, in any order of keys. Two holes are when they have one origin and shape, which
 * does not prove that they are filled alike. With `nullIsAbsent`, a null field is no field, as for the API server.
 */
export function sameValue(left: Value | undefined, right: Value | undefined, nullIsAbsent = false): boolean {
  if (left === right || (nullIsAbsent && (left ?? null) === (right ?? null))) return true;
  if (isUnknown(left)) return isUnknown(right) && JSON.stringify(left) === JSON.stringify(right);
  if (isList(left))
    return (
      isList(right) &&
      left.length === right.length &&
      left.every((item, index) => sameValue(item, right[index], nullIsAbsent))
    );
  if (!isMap(left) || !isMap(right) || !left[MORE_KEYS] !== !right[MORE_KEYS]) return false;
  return (
    Object.keys(left).every((key) =>
      sameValue(left[key], Object.hasOwn(right, key) ? right[key] : undefined, nullIsAbsent),
    ) && Object.keys(right).every((key) => Object.hasOwn(left, key) || (nullIsAbsent && right[key] === null))
  );
}

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/** For output: holes become the text that stands for them. */
export function toJson(value: Value | undefined): Json {
  if (value === undefined) return null;
  if (isUnknown(value)) return display(value);
  if (isList(value)) return value.map(toJson);
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, toJson(inner)]));
}

/** `spec.containers[0].image` */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step))
    .join('');
}
