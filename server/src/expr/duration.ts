export const NANOS_PER_SECOND = 1_000_000_000n;

const MINUTE = 60n * NANOS_PER_SECOND;
const HOUR = 60n * MINUTE;
const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: NANOS_PER_SECOND,
  m: MINUTE,
  h: HOUR,
};

/** Reads a Go duration such as `1h30m` or `-1.5s`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0n;
  let [total, read] = [0n, 0];
  for (const part of unsigned.matchAll(/(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[uµμm]s|[smh])/gy)) {
    const [written, whole = '', fraction = '', unit = ''] = part;
    total += (BigInt(whole + fraction) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
    read += written.length;
  }
  const signed = text.startsWith('-') ? -total : total;
  return read > 0 && read === unsigned.length && BigInt.asIntN(64, signed) === signed ? signed : undefined;
}

/** As Go prints it: `1h30m0s`, `1.5ms`. */
export function formatDuration(nanos: bigint): string {
  if (nanos < 0n) return `-${formatDuration(-nanos)}`;
  if (nanos === 0n) return '0s';
  if (nanos < 1000n) return `${nanos}ns`;
  if (nanos < 1_000_000n) return `${decimal(nanos, 3)}µs`;
  if (nanos < NANOS_PER_SECOND) return `${decimal(nanos, 6)}ms`;
  const hours = nanos >= HOUR ? `${nanos / HOUR}h` : '';
  const minutes = nanos >= MINUTE ? `${(nanos % HOUR) / MINUTE}m` : '';
  return `${hours}${minutes}${decimal(nanos % MINUTE, 9)}s`;
}

function decimal(amount: bigint, places: number): string {
  const digits = String(amount).padStart(places + 1, '0');
  const fraction = digits.slice(-places).replace(/0+$/, '');
  return digits.slice(0, -places) + (fraction && `.${fraction}`);
}
