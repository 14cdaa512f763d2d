import { isUnknown, type Text } from '../../../model/unknown';
import { mayBeAbsent } from '../../../model/value';
import { NANOS_PER_SECOND } from '../../duration';
import {
  CelError,
  checkedInt,
  checkedUint,
  kindOf,
  Opaque,
  Optional,
  unsupported,
  type CelValue,
  type Result,
  type Uint,
} from '../values';
import { define, fn, method, withHoles, type Library } from './overload';
import { wholeUnits } from './time';

export const TYPE_NAMES = [
  'bool',
  'int',
  'uint',
  'double',
  'string',
  'bytes',
  'list',
  'map',
  'null_type',
  'type',
  'optional_type',
];

export function typeValue(name: string): Opaque {
  return new Opaque('type', name, name);
}

const same = (value: CelValue): CelValue => value;

function cannotConvert(value: string | number, type: string): CelError {
  return new CelError(`${JSON.stringify(value)} cannot be converted to ${type}`);
}

function parseDouble(text: string): Result {
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text))
    return Number.isFinite(Number(text)) ? Number(text) : cannotConvert(text, 'double');
  return /^[+-]?(inf|nan|0x)|_/i.test(text)
    ? unsupported(`double("${text}")`)
    : cannotConvert(text, 'double');
}

/** Outside this range Go and JavaScript choose different notations. */
function printDouble(value: number): Result {
  return Object.is(value, 0) || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6)
    ? String(value)
    : unsupported('the text of this double');
}

function parseBool(text: string): Result {
  if (/^(1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(0|f|F|false|FALSE|False)$/.test(text) ? false : cannotConvert(text, 'bool');
}

function decode(bytes: Uint8Array): Result {
  const text = Buffer.from(bytes).toString();
  return Buffer.from(text).equals(bytes) ? text : new CelError('the bytes are not UTF-8');
}

function fromBase64(text: string): Result {
  const bare = text.replace(/[\r\n]/g, '');
  const valid =
    /^[A-Za-z\d+/]*={0,2}$/.test(bare) &&
    (bare.includes('=') ? bare.length % 4 === 0 : bare.length % 4 !== 1);
  return valid ? Buffer.from(bare, 'base64') : new CelError('the text is not base64');
}

function isZero(value: CelValue): boolean {
  if (typeof value !== 'object' || value === null) return [null, '', 0, 0n, false].includes(value);
  if ('length' in value) return value.length === 0;
  if ('entries' in value) return value.entries.size === 0;
  return value instanceof Opaque
    ? value.type === 'duration' && value.key === 0n
    : 'value' in value && value.value === 0n;
}

export const CONVERSIONS: Library = {
  dyn: define('Hides the type of a value from the compiler.', withHoles(fn('A', 'dyn', same))),
  type: define(
    'The type of a value.',
    fn('A', 'type', (value: CelValue) =>
      typeValue(value instanceof Optional ? 'optional_type' : kindOf(value)),
    ),
  ),
  int: define(
    'Converts to an integer.',
    fn('int', 'int', same),
    fn('uint', 'int', ({ value }: Uint) => checkedInt(value)),
    fn('double', 'int', (value: number) =>
      Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : cannotConvert(value, 'int'),
    ),
    fn('string', 'int', (text: string) =>
      /^[+-]?\d+$/.test(text) ? checkedInt(BigInt(text)) : cannotConvert(text, 'int'),
    ),
    fn('timestamp', 'int', ({ data }: Opaque<bigint>) => wholeUnits(data, NANOS_PER_SECOND)),
    fn('duration', 'int', ({ data }: Opaque<bigint>) => data),
  ),
  uint: define(
    'Converts to an unsigned integer.',
    fn('uint', 'uint', same),
    fn('int', 'uint', checkedUint),
    fn('double', 'uint', (value: number) =>
      value >= 0 && value < 2 ** 64 ? checkedUint(BigInt(Math.trunc(value))) : cannotConvert(value, 'uint'),
    ),
    fn('string', 'uint', (text: string) =>
      /^\d+$/.test(text) ? checkedUint(BigInt(text)) : cannotConvert(text, 'uint'),
    ),
  ),
  double: define(
    'Converts to a floating-point number.',
    fn('double', 'double', same),
    fn('int', 'double', (value: bigint) => Number(value)),
    fn('uint', 'double', ({ value }: Uint) => Number(value)),
    fn('string', 'double', parseDouble),
  ),
  bool: define('Converts to true or false.', fn('bool', 'bool', same), fn('string', 'bool', parseBool)),
  bytes: define(
    'Converts to bytes.',
    fn('bytes', 'bytes', same),
    fn('string', 'bytes', (text: string) => Buffer.from(text)),
  ),
  string: define(
    'Converts to a string.',
    withHoles(fn('string', 'string', (text: Text) => (mayBeAbsent(text) ? text.opaque : text))),
    fn('int', 'string', (value: bigint) => String(value)),
    fn('bool', 'string', (value: boolean) => String(value)),
    fn('uint', 'string', ({ value }: Uint) => String(value)),
    fn('double', 'string', printDouble),
    fn('bytes', 'string', decode),
    fn('duration', 'string', ({ data }: Opaque<bigint>) => {
      const seconds = String(Number(data) / 1e9);
      return seconds.includes('e') ? unsupported('the text of so short a duration') : `${seconds}s`;
    }),
    fn('timestamp', 'string', () => unsupported('the text of a timestamp')),
    ...['IP', 'CIDR'].map((type) => fn(type, 'string', ({ key }: Opaque) => String(key))),
  ),
  'base64.encode': define(
    'Encodes bytes as base64.',
    fn('bytes', 'string', (bytes: Uint8Array) => Buffer.from(bytes).toString('base64')),
  ),
  'base64.decode': define('Decodes base64.', fn('string', 'bytes', fromBase64)),
  'optional.of': define(
    'An optional that holds the value.',
    fn('A', 'optional<A>', (value: CelValue) => new Optional(value)),
  ),
  'optional.none': define(
    'An empty optional.',
    fn('', 'optional<A>', () => new Optional()),
  ),
  'optional.ofNonZeroValue': define(
    'An optional that is empty for an empty or zero value.',
    fn('A', 'optional<A>', (value: CelValue) => new Optional(isZero(value) ? undefined : value)),
  ),
  hasValue: define(
    'Whether the optional holds a value.',
    withHoles(
      method('optional<A>', 'bool', (self: Optional) =>
        isUnknown(self) ? self.opaque : self.value !== undefined,
      ),
    ),
  ),
  value: define(
    'The value of the optional; an error if it is empty.',
    withHoles(
      method('optional<A>', 'A', (self: Optional | Text) => {
        if (!(self instanceof Optional)) return self;
        return self.value === undefined ? new CelError('the optional is empty') : self.value;
      }),
    ),
  ),
  // The evaluator runs these two itself, since their argument is lazy.
  orValue: define('The value of the optional, or else this one.', method('optional<A> A', 'A', same)),
  or: define(
    'This optional if it holds a value, or else the other.',
    method('optional<A> optional<A>', 'optional<A>', same),
  ),
};
