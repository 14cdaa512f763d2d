import { NANOS_PER_UNIT, parseQuantity } from '../../quantity';
import { compareVersions } from '../../semver';
import { sign } from '../compare';
import { CelError, isError, Opaque, unsupported, type Result } from '../values';
import { accepted } from './network';
import { define, fn, method, type CelFunction, type Library } from './overload';

/** `isPlain` where Kubernetes is sure to hold it as an integer. */
type Amount = Opaque<{ readonly nanos: bigint; readonly isPlain: boolean; readonly written?: string }>;
type Version = Opaque<string>;

function amount(nanos: bigint, isPlain: boolean, written?: string): Amount {
  return new Opaque('Quantity', nanos, { nanos, isPlain, written });
}

function quantity(text: string): Result {
  const parsed = parseQuantity(text);
  return parsed
    ? amount(parsed.nanos, /^[+-]?(\d{1,15}|\d{1,5}([kMG]|[KMG]i))$/.test(text), text)
    : new CelError(`"${text}" is not a quantity`);
}

function asInteger({ data: { nanos, isPlain } }: Amount): Result {
  if (nanos % NANOS_PER_UNIT !== 0n) return new CelError('the quantity is not an integer');
  return isPlain
    ? nanos / NANOS_PER_UNIT
    : unsupported('whether Kubernetes holds this quantity as an integer');
}

/** Kubernetes multiplies the digits as written by a power of ten, so 700m is a little over 0.7. */
function asFloat({ data: { nanos, written = '' } }: Amount): Result {
  if (nanos % NANOS_PER_UNIT === 0n) return Number(nanos / NANOS_PER_UNIT);
  const [, whole, fraction = '', suffix] = /^(-?\d{1,9})(?:\.(\d{1,6}))?(m?)$/.exec(written) ?? [];
  return whole === undefined
    ? unsupported('this quantity as a double')
    : Number(whole + fraction) * Number(`1e-${fraction.length + (suffix ? 3 : 0)}`);
}

function arithmetic(about: string, factor: bigint): CelFunction {
  return define(
    about,
    method('Quantity Quantity', 'Quantity', ({ data: a }: Amount, { data: b }: Amount) =>
      amount(a.nanos + factor * b.nanos, a.isPlain && b.isPlain),
    ),
    method('Quantity int', 'Quantity', ({ data }: Amount, units: bigint) =>
      amount(data.nanos + factor * units * NANOS_PER_UNIT, data.isPlain),
    ),
  );
}

function semver(written: string, normalize = false): Result {
  const [, major, minor = '0', patch = '0'] =
    (normalize && /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?$/.exec(written)) || [];
  const text = major === undefined ? written : [major, minor, patch].map(Number).join('.');
  if (compareVersions(text, text) !== undefined) return new Opaque('Semver', text.replace(/\+.*/, ''), text);
  return normalize || text.length > 20
    ? unsupported(`the version "${written}"`)
    : new CelError(`"${written}" is not a semantic version`);
}

function comparison(about: string, type: string, use: (order: number) => Result): CelFunction {
  return define(
    about,
    method('Quantity Quantity', type, (a: Amount, b: Amount) => use(sign(a.key, b.key))),
    method('Semver Semver', type, (a: Version, b: Version) => use(compareVersions(a.data, b.data) ?? 0)),
  );
}

function versionPart(name: string, at: number): CelFunction {
  return define(
    `The ${name} number of the version.`,
    method('Semver', 'int', ({ data }: Version) => BigInt(data.split(/[.+-]/)[at] ?? 0)),
  );
}

export const QUANTITIES: Library = {
  quantity: define('A resource quantity, such as 500m or 2Gi.', fn('string', 'Quantity', quantity)),
  isQuantity: define('Whether the text is a quantity.', fn('string', 'bool', accepted(quantity))),
  sign: define(
    '-1, 0 or 1.',
    fn('Quantity', 'int', ({ data }: Amount) => BigInt(sign(data.nanos, 0n))),
    method('Quantity', 'int', () => unsupported('sign() as a method, which Kyverno 1.17 lacks')),
  ),
  asInteger: define(
    'The quantity as an integer; an error if it is none.',
    method('Quantity', 'int', asInteger),
  ),
  isInteger: define(
    'Whether the quantity is an integer.',
    method('Quantity', 'bool', (self: Amount) => {
      const whole = asInteger(self);
      return isError(whole) ? false : typeof whole === 'bigint' ? true : whole;
    }),
  ),
  asApproximateFloat: define('The quantity as a double.', method('Quantity', 'double', asFloat)),
  add: arithmetic('The sum of two quantities.', 1n),
  sub: arithmetic('The difference of two quantities.', -1n),
  isLessThan: comparison('Whether it is less than the other.', 'bool', (order) => order < 0),
  isGreaterThan: comparison('Whether it is greater than the other.', 'bool', (order) => order > 0),
  compareTo: comparison('-1, 0 or 1 as it is less, equal or greater.', 'int', BigInt),
  semver: define('A semantic version.', fn('string', 'Semver', semver), fn('string bool', 'Semver', semver)),
  isSemver: define(
    'Whether the text is a semantic version.',
    fn('string', 'bool', accepted(semver)),
    fn('string bool', 'bool', (text: string, normalize: boolean) =>
      accepted(() => semver(text, normalize))(text),
    ),
  ),
  major: versionPart('major', 0),
  minor: versionPart('minor', 1),
  patch: versionPart('patch', 2),
};
