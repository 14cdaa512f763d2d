import { NANOS_PER_SECOND, parseDuration } from '../../duration';
import { CelError, Opaque, unsupported, type Result } from '../values';
import { define, fn, method, type CelFunction, type Library } from './overload';

type Time = Opaque<bigint>;

/** Of the years 1 and 9999. */
const FIRST_SECOND = -62_135_596_800n;
const LAST_SECOND = 253_402_300_799n;

export function duration(nanos: bigint): Result {
  return BigInt.asIntN(64, nanos) === nanos
    ? new Opaque('duration', nanos, nanos)
    : new CelError('integer overflow');
}

export function timestamp(nanos: bigint): Result {
  const seconds = wholeUnits(nanos, NANOS_PER_SECOND);
  return seconds >= FIRST_SECOND && seconds <= LAST_SECOND
    ? new Opaque('timestamp', nanos, nanos)
    : new CelError('timestamp overflow');
}

/** Rounds down, also before 1970. */
export function wholeUnits(nanos: bigint, unit: bigint): bigint {
  return nanos / unit - (nanos % unit < 0n ? 1n : 0n);
}

export function parseDurationValue(text: string): Result {
  const nanos = parseDuration(text);
  return nanos === undefined ? new CelError(`"${text}" is not a duration such as 1h30m`) : duration(nanos);
}

export function parseTimestamp(text: string): Result {
  const [, whole, fraction = '', zone] =
    /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)$/.exec(text) ?? [];
  const millis = Date.parse(`${whole}${zone}`);
  // JavaScript rolls 30 February and 24:00 over to the next day.
  if (Number.isNaN(millis) || !whole || !new Date(`${whole}Z`).toISOString().startsWith(whole))
    return new CelError(`"${text}" is not an RFC 3339 time`);
  return timestamp(BigInt(millis) * 1_000_000n + BigInt(fraction.padEnd(9, '0').slice(0, 9)));
}

function part(what: string, read: (date: Date) => number, unit?: bigint): CelFunction {
  return define(
    `The ${what}, in UTC.`,
    method('timestamp', 'int', ({ data }: Time) =>
      BigInt(read(new Date(Number(wholeUnits(data, 1_000_000n))))),
    ),
    method('timestamp string', 'int', () => unsupported('time zones')),
    ...(unit === undefined ? [] : [method('duration', 'int', ({ data }: Time) => data / unit)]),
  );
}

export const TIME: Library = {
  duration: define(
    'A length of time, such as 1h30m.',
    fn('string', 'duration', parseDurationValue),
    fn('duration', 'duration', (same: Time) => same),
  ),
  timestamp: define(
    'A point in time, from RFC 3339 text.',
    fn('string', 'timestamp', parseTimestamp),
    fn('timestamp', 'timestamp', (same: Time) => same),
    fn('int', 'timestamp', (seconds: bigint) => timestamp(seconds * NANOS_PER_SECOND)),
  ),
  getFullYear: part('year', (date) => date.getUTCFullYear()),
  getMonth: part('month from 0', (date) => date.getUTCMonth()),
  getDate: part('day of the month from 1', (date) => date.getUTCDate()),
  getDayOfMonth: part('day of the month from 0', (date) => date.getUTCDate() - 1),
  getDayOfWeek: part('day of the week from Sunday as 0', (date) => date.getUTCDay()),
  getDayOfYear: part('day of the year from 0', (date) =>
    Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000),
  ),
  getHours: part('hours', (date) => date.getUTCHours(), 3600n * NANOS_PER_SECOND),
  getMinutes: part('minutes', (date) => date.getUTCMinutes(), 60n * NANOS_PER_SECOND),
  getSeconds: part('seconds', (date) => date.getUTCSeconds(), NANOS_PER_SECOND),
  getMilliseconds: part('milliseconds', (date) => date.getUTCMilliseconds(), 1_000_000n),
};
