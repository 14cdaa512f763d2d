import { and, every, or, some, type Truth } from '../../model/truth';
import { isUnknown } from '../../model/unknown';
import { isOpenElement, mayBeAbsent } from '../../model/value';
import { sameText } from '../shape';
import { CelMap, isCelList, Opaque, Optional, Uint, type CelValue, type MapKey } from './values';

function numberOf(value: CelValue): bigint | number | undefined {
  if (value instanceof Uint) return value.value;
  return typeof value === 'bigint' || typeof value === 'number' ? value : undefined;
}

export function keyOf(value: CelValue): MapKey | undefined {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  const number = numberOf(value);
  return typeof number !== 'number' ? number : Number.isInteger(number) ? BigInt(number) : undefined;
}

/** Values of different types are unequal, except that numbers compare by value. */
export function equal(left: CelValue, right: CelValue): Truth {
  if (isUnknown(right) && !isUnknown(left)) return equal(right, left);
  if (isUnknown(left)) {
    if (typeof right !== 'string' && !isUnknown(right))
      return left.standsFor === 'string' ? false : left.opaque;
    const same = sameText(left, right);
    return isUnknown(same) ? same.opaque : same;
  }
  if (isCelList(left)) {
    if (!isCelList(right)) return false;
    const hole = left.find(isOpenElement) ?? right.find(isOpenElement);
    return (
      hole?.opaque ??
      (left.length === right.length && every(left.keys(), (at) => equal(left[at] ?? null, right[at] ?? null)))
    );
  }
  if (left instanceof CelMap)
    return right instanceof CelMap && and(within(left, right), hasKeysOf(left, right));
  if (left instanceof Optional) {
    if (!(right instanceof Optional)) return false;
    return left.value === undefined || right.value === undefined
      ? left.value === right.value
      : equal(left.value, right.value);
  }
  if (left instanceof Opaque)
    return right instanceof Opaque && left.type === right.type && left.key === right.key;
  return left === right || order(left, right) === 0;
}

function within(left: CelMap, right: CelMap): Truth {
  const shown = every(left.entries, ([key, value]) => {
    const other = right.entries.get(key);
    return other === undefined ? hasKey(right, key) : equal(value, other);
  });
  return and(shown, left.detail.more ?? true);
}

function hasKeysOf(left: CelMap, right: CelMap): Truth {
  return and(
    every(right.entries.keys(), (key) => hasKey(left, key)),
    right.detail.more ?? true,
  );
}

/** A value that a template may leave out, or make null, does not prove its key. */
export function hasKey(map: CelMap, key: MapKey): Truth {
  const value = map.entries.get(key);
  if (value === undefined) return map.detail.more ?? false;
  return mayBeAbsent(value) ? value.opaque : true;
}

export function contains(collection: readonly CelValue[] | CelMap, wanted: CelValue): Truth {
  if (isCelList(collection))
    return some(collection, (item) => (isOpenElement(item) ? item.opaque : equal(item, wanted)));
  if (isUnknown(wanted))
    return or(
      some(collection.entries.keys(), (key) => equal(key, wanted)),
      collection.detail.more ?? false,
    );
  const key = keyOf(wanted);
  return key !== undefined && hasKey(collection, key);
}

export function sign<T extends bigint | number | string | boolean>(left: T, right: T): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Negative, zero or positive; undefined for values that have no order between them. */
export function order(left: CelValue, right: CelValue): number | undefined {
  const [a, b] = [numberOf(left), numberOf(right)];
  if (a !== undefined && b !== undefined) return Number.isNaN(a) || Number.isNaN(b) ? undefined : sign(a, b);
  if (typeof left === 'string' && typeof right === 'string')
    return Buffer.compare(Buffer.from(left), Buffer.from(right));
  if (typeof left === 'boolean' && typeof right === 'boolean') return sign(left, right);
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.compare(left, right);
  const areTimes =
    left instanceof Opaque &&
    right instanceof Opaque &&
    left.type === right.type &&
    ['duration', 'timestamp'].includes(left.type);
  return areTimes ? sign(left.key, right.key) : undefined;
}
