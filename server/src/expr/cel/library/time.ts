import { NANOS_PER_SECOND, parseDuration } from '../../duration';
import { CelError, Opaque, unsupported, type Result } from '../values';
import { define, fn, method, type CelFunction, type Library } from './overload';

type Time = Opaque<bigint>;

export function duration(nanos: bigint): Result {
  return BigInt.asIntN(64, nanos) === nanos
    ? new Opaque('duration', nanos, nanos)
    : new CelError('integer overflow');
}

export function timestamp(nanos: bigint): Result {
  return new Opaque('timestamp', nanos, nanos);
}

export function parseDurationValue(text: string): Result {
  const nanos = parseDuration(text);
  return nanos === undefined ? new CelError(`"${text}" is not a duration such as 1h30m`) : duration(nanos);
}

export function parseTimestamp(text: string): Result {
  const [, whole, fraction = '', zone] =
    /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/.exec(text) ?? [];
  const millis = Date.parse(`${whole}${zone}`);
  if (whole === undefined || Number.isNaN(millis)) return new CelError(`"${text}" is not an RFC 3339 time`);
  return timestamp(BigInt(millis) * 1_000_000n + BigInt(fraction.padEnd(9, '0').slice(0, 9)));
}

function part(what: string, read: (date: Date) => number, unit?: bigint): CelFunction {
  return define(
    `The ${what}, in UTC.`,
    method('timestamp', 'int', ({ data }: Time) => BigInt(read(new Date(Number(data / 1_000_000n))))),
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
    fn('int', 'timestamp', (seconds: bigint) =>
      seconds ** 2n < 2n ** 70n ? timestamp(seconds * NANOS_PER_SECOND) : unsupported('so distant a time'),
    ),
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
