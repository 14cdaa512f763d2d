import { firstUnknown, isList, isMap, MORE_KEYS, type Value } from '../../model/value';
import { isUnknown } from '../../model/unknown';
import { hasMark } from '../holes';

/** What an expression gives. */
export interface Term {
  /** The expression with its variables spelt out, so that equal symbols mean equal values. */
  readonly symbol: string;
  /** Undefined if nothing is known. A string may hold the marks of holes. */
  readonly value?: Value;
  /** How it was computed, for reasoning about conditions. */
  readonly call?: { readonly name: string; readonly args: readonly Term[] };
  /** A key that the chart's values lack: empty by default, but meant to be given. */
  readonly isMissing?: boolean;
}

export function isKnown({ value }: Term): boolean {
  return value !== undefined && (typeof value === 'string' ? !hasMark(value) : !firstUnknown(value));
}

/** Go's idea of a value that is not empty. */
export function truthOfValue({ value }: Term): boolean | undefined {
  if (value === undefined || isUnknown(value) || (typeof value === 'string' && hasMark(value)))
    return undefined;
  if (isList(value)) return value.length > 0;
  if (!isMap(value)) return Boolean(value);
  return Object.keys(value).length > 0 || (value[MORE_KEYS] ? undefined : false);
}
