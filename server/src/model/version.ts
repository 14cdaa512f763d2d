/**
 * Whether release `version` is `wanted` or later. Both may start with `v`.
 * A version with no patch number counts as its `.0`.
 */
export function atLeast(version: string, wanted: string): boolean {
  const [have, want] = [numbersOf(version), numbersOf(wanted)];
  for (let index = 0; index < 3; index++) {
    const difference = (have[index] ?? 0) - (want[index] ?? 0);
    if (difference !== 0) return difference > 0;
  }
  return true;
}

function numbersOf(version: string): number[] {
  return (version.match(/\d+/g) ?? []).map(Number);
}

export const DEFAULT_KUBERNETES_VERSION = '1.34';
