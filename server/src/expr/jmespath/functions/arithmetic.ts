import type { Value } from '../../../model/value';
import { formatDuration, parseDuration } from '../../duration';
import { formatQuantity, NANOS_PER_UNIT, parseQuantity, type Quantity } from '../../quantity';
import { fail, takes, type FunctionTable } from './signature';

/** A quantity, or a duration, which has no format. */
interface Measure {
  readonly nanos: bigint;
  readonly format?: Quantity['format'];
}

type Operand = number | Measure;

export function arithmeticFunctions(): FunctionTable {
  const binary = (run: (a: Operand, b: Operand) => Value) =>
    takes(['any', 'any'], (a, b) => run(operandOf(a), operandOf(b)));
  return {
    abs: takes(['number'], Math.abs),
    ceil: takes(['number'], Math.ceil),
    floor: takes(['number'], Math.floor),
    avg: takes(['list'], (list) =>
      list.every((item) => typeof item === 'number')
        ? list.reduce((total, item) => total + item, 0) / list.length
        : fail('avg() needs numbers'),
    ),
    round: takes(['number', 'number'], (number, places) =>
      Number.isInteger(places) && places >= 0
        ? (Math.sign(number) * Math.round(Math.abs(number) * 10 ** places)) / 10 ** places
        : fail('round() needs a whole number of places'),
    ),
    sum: takes(['list'], (list) =>
      list.length > 0
        ? list.reduce((a, b) => add(operandOf(a), operandOf(b), 1))
        : fail('sum() is given an empty list'),
    ),
    add: binary((a, b) => add(a, b, 1)),
    subtract: binary((a, b) => add(a, b, -1)),
    multiply: binary(multiply),
    divide: takes(['any', 'any'], (a, b) =>
      divide(operandOf(a), operandOf(b), Math.max(placesOf(a), placesOf(b))),
    ),
    modulo: binary(modulo),
  };
}

function operandOf(value: Value): Operand {
  if (typeof value === 'number') return value;
  const text = typeof value === 'string' ? value : '';
  return (
    parseQuantity(text) ?? {
      nanos: parseDuration(text) ?? fail('an operand is no number, quantity or duration'),
    }
  );
}

function printed(nanos: bigint, { format }: Measure): string {
  return format ? formatQuantity({ nanos, format }) : formatDuration(nanos);
}

function alike(a: Operand, b: Operand): [Measure, Measure] {
  const same = typeof a !== 'number' && typeof b !== 'number' && !a.format === !b.format;
  return same ? [a, b] : fail('the operands are of different types');
}

function nanosOf(number: number): bigint {
  return parseQuantity(String(number))?.nanos ?? fail('an operand is out of range');
}

function add(a: Operand, b: Operand, sign: 1 | -1): Value {
  if (typeof a === 'number' && typeof b === 'number') return a + sign * b;
  const [left, right] = alike(a, b);
  return printed(left.nanos + BigInt(sign) * right.nanos, left.nanos === 0n ? right : left);
}

function multiply(a: Operand, b: Operand): Value {
  if (typeof a === 'number') return typeof b === 'number' ? a * b : multiply(b, a);
  if (typeof b !== 'number') return fail('one factor must be a number');
  return printed((a.nanos * nanosOf(b)) / NANOS_PER_UNIT, a);
}

/** The decimal places that a quantity or number is written with, which a quotient is cut to. */
function placesOf(value: Value): number {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  const [, fraction = '', suffix = ''] = /(?:\.(\d*))?([A-Za-z]*)$/.exec(text) ?? [];
  if (suffix.endsWith('i')) return fraction ? 9 : 0;
  const shift = suffix ? 9 - 3 * 'num kMGTPE'.indexOf(suffix) : 0;
  return Math.max(0, Math.min(9, fraction.length + shift));
}

function divide(a: Operand, b: Operand, places: number): Value {
  if (typeof b === 'number' ? b === 0 : b.nanos === 0n) return fail('it divides by zero');
  if (typeof b !== 'number') return Number(alike(a, b)[0].nanos) / Number(b.nanos);
  if (typeof a === 'number') return a / b;
  const quotient = (a.nanos * NANOS_PER_UNIT) / nanosOf(b);
  const unit = a.format ? 10n ** BigInt(9 - places) : 1n;
  return printed(quotient - (quotient % unit), a);
}

function modulo(a: Operand, b: Operand): Value {
  if (typeof a === 'number' && typeof b === 'number')
    return Number.isInteger(a) && Number.isInteger(b) && b !== 0
      ? a % b
      : fail('modulo() needs whole numbers');
  const [left, right] = alike(a, b);
  const fractional =
    left.format && (left.nanos % NANOS_PER_UNIT !== 0n || right.nanos % NANOS_PER_UNIT !== 0n);
  return fractional === true || right.nanos === 0n
    ? fail('modulo() needs whole numbers')
    : printed(left.nanos % right.nanos, left);
}
