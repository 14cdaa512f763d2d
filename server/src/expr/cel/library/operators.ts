import { not } from '../../../model/truth';
import { concat, isUnknown, type Text, type Unknown } from '../../../model/unknown';
import { mayBeAbsent } from '../../../model/value';
import { contains, equal, order } from '../compare';
import {
  CelError,
  checkedInt,
  checkedUint,
  isCelList,
  kindOf,
  type CelMap,
  type CelValue,
  type Opaque,
  type Result,
  type Uint,
} from '../values';
import { define, fn, withHoles, type Library, type Overload } from './overload';
import { duration, timestamp } from './time';

type Time = Opaque<bigint>;
type List = readonly CelValue[] | Unknown;

const NUMBERS = ['int', 'uint', 'double'];

function whole(compute: (a: bigint, b: bigint) => bigint, divides = false): Overload[] {
  const guarded = (a: bigint, b: bigint, checked: (value: bigint) => Result): Result =>
    divides && b === 0n ? new CelError('division by zero') : checked(compute(a, b));
  return [
    fn('int int', 'int', (a: bigint, b: bigint) => guarded(a, b, checkedInt)),
    fn('uint uint', 'uint', (a: Uint, b: Uint) => guarded(a.value, b.value, checkedUint)),
  ];
}

function ordering(holds: (order: number) => boolean): Overload[] {
  const pairs = [
    ...NUMBERS.flatMap((left) => NUMBERS.map((right) => `${left} ${right}`)),
    ...['string', 'bool', 'bytes', 'duration', 'timestamp'].map((type) => `${type} ${type}`),
  ];
  const run = (a: CelValue, b: CelValue): Result => {
    const result = order(a, b);
    return result === undefined ? new CelError('NaN values cannot be ordered') : holds(result);
  };
  return pairs.map((pair) => fn(pair, 'bool', run));
}

/** An unknown beside a known string or list has that type too, so what is known of the sum is kept. */
function join(left: List | Text, right: List | Text): CelValue {
  const itemsOf = (side: List | Text): readonly CelValue[] =>
    isUnknown(side) ? [side.asItems] : isCelList(side) ? side : [];
  if (isCelList(left) || isCelList(right)) return [...itemsOf(left), ...itemsOf(right)];
  const neitherIsText = mayBeAbsent(left) && mayBeAbsent(right);
  return neitherIsText ? left.opaque : concat(left, right);
}

/** Only `==` passes the error on; `!=` and `in` take it for unequal. */
function equalOrError(left: CelValue, right: CelValue): Result {
  const isMisfit = kindOf(left) === 'Quantity' && !['Quantity', 'dyn', 'null_type'].includes(kindOf(right));
  return isMisfit
    ? new CelError(`a Quantity cannot be compared with a ${kindOf(right)}`)
    : equal(left, right);
}

export const OPERATORS: Library = {
  '==': define('Equal.', withHoles(fn('A A', 'bool', equalOrError))),
  '!=': define('Not equal.', withHoles(fn('A A', 'bool', (a: CelValue, b: CelValue) => not(equal(a, b))))),
  '<': define('Less.', ...ordering((order) => order < 0)),
  '<=': define('At most.', ...ordering((order) => order <= 0)),
  '>': define('Greater.', ...ordering((order) => order > 0)),
  '>=': define('At least.', ...ordering((order) => order >= 0)),
  in: define(
    'Is an element of a list, or a key of a map.',
    ...['A list<A>', 'A map<A,B>'].map((types) =>
      withHoles(
        fn(types, 'bool', (item: CelValue, all: List | CelMap) =>
          isUnknown(all) ? all.opaque : contains(all, item),
        ),
      ),
    ),
  ),
  '!': define(
    'Not.',
    fn('bool', 'bool', (value: boolean) => !value),
  ),
  '+': define(
    'Sum.',
    withHoles(fn('string string', 'string', join)),
    withHoles(fn('list<A> list<A>', 'list<A>', join)),
    ...whole((a, b) => a + b),
    fn('double double', 'double', (a: number, b: number) => a + b),
    fn('bytes bytes', 'bytes', (a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b])),
    fn('duration duration', 'duration', (a: Time, b: Time) => duration(a.data + b.data)),
    fn('timestamp duration', 'timestamp', (a: Time, b: Time) => timestamp(a.data + b.data)),
    fn('duration timestamp', 'timestamp', (a: Time, b: Time) => timestamp(a.data + b.data)),
  ),
  '-': define(
    'Difference.',
    ...whole((a, b) => a - b),
    fn('int', 'int', (a: bigint) => checkedInt(-a)),
    fn('double', 'double', (a: number) => -a),
    fn('double double', 'double', (a: number, b: number) => a - b),
    fn('duration duration', 'duration', (a: Time, b: Time) => duration(a.data - b.data)),
    fn('timestamp timestamp', 'duration', (a: Time, b: Time) => duration(a.data - b.data)),
    fn('timestamp duration', 'timestamp', (a: Time, b: Time) => timestamp(a.data - b.data)),
  ),
  '*': define(
    'Product.',
    ...whole((a, b) => a * b),
    fn('double double', 'double', (a: number, b: number) => a * b),
  ),
  '/': define(
    'Quotient.',
    ...whole((a, b) => a / b, true),
    fn('double double', 'double', (a: number, b: number) => a / b),
  ),
  '%': define('Remainder.', ...whole((a, b) => a % b, true)),
};
