/** A Kubernetes resource quantity, exact to a billionth. */
export interface Quantity {
  readonly nanos: bigint;
  /** The family of its suffix, which a computed result is printed in. */
  readonly format: 'decimal' | 'binary' | 'exponent';
}

export const NANOS_PER_UNIT = 1_000_000_000n;

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const LARGEST_BINARY = (2n ** 63n - 1n) * NANOS_PER_UNIT;
/** Bounds the work on an absurd exponent. */
const LARGEST_EXPONENT = 1000;

/** Reads `500m`, `1.5Gi` or `1e3` as Kubernetes does, which takes a missing number for zero. */
export function parseQuantity(text: string): Quantity | undefined {
  const match = /^([+-]?)(\d*)(?:\.(\d*))?([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/.exec(text);
  if (!match || text === '') return undefined;
  const [, sign, whole = '', fraction = '', suffix = ''] = match;
  const binary = BINARY_SUFFIXES.indexOf(suffix);
  const decimal = DECIMAL_SUFFIXES.indexOf(suffix);
  const format = decimal >= 0 ? 'decimal' : binary >= 0 ? 'binary' : 'exponent';
  const exponent = { decimal: decimal * 3 - 9, binary: 0, exponent: Number(suffix.slice(1)) }[format];
  const shift = Math.max(-LARGEST_EXPONENT, Math.min(LARGEST_EXPONENT, exponent)) + 9 - fraction.length;
  const digits = BigInt(`0${whole}${fraction}`) * 1024n ** BigInt(Math.max(binary, 0));
  const power = 10n ** BigInt(Math.abs(shift));
  const size = shift >= 0 ? digits * power : (digits + power - 1n) / power;
  const capped = format === 'binary' && size > LARGEST_BINARY ? LARGEST_BINARY : size;
  return { nanos: sign === '-' ? -capped : capped, format };
}

export function compareQuantities(left: Quantity, right: Quantity): -1 | 0 | 1 {
  return left.nanos < right.nanos ? -1 : left.nanos > right.nanos ? 1 : 0;
}

/** The canonical form: a whole number with the largest suffix that loses nothing. */
export function formatQuantity({ nanos, format }: Quantity): string {
  if (nanos === 0n) return '0';
  const units = nanos / NANOS_PER_UNIT;
  if (format === 'binary' && nanos % NANOS_PER_UNIT === 0n && (units >= 1024n || units <= -1024n)) {
    const [number, steps] = divideOut(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${number}${BINARY_SUFFIXES[steps]}`;
  }
  if (format === 'exponent') {
    const [number, steps] = divideOut(nanos, 1000n, Infinity);
    return steps === 3 ? `${number}` : `${number}e${steps * 3 - 9}`;
  }
  const [number, steps] = divideOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  return `${number}${DECIMAL_SUFFIXES[steps]}`;
}

function divideOut(amount: bigint, base: bigint, mostSteps: number): [rest: bigint, steps: number] {
  let [rest, steps] = [amount, 0];
  for (; steps < mostSteps && rest % base === 0n; steps++) rest /= base;
  return [rest, steps];
}
