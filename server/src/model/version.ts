import { perKey } from './memo';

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

const numbersOf = perKey((version): readonly number[] => (version.match(/\d+/g) ?? []).map(Number));

export const DEFAULT_KUBERNETES_VERSION = '1.34';

/** The releases of one product whose behaviour Carveout knows. */
export interface KnownReleases {
  readonly product: string;
  /** Its key in the configuration, which holds `version`. */
  readonly setting: string;
  readonly oldest: string;
  readonly newest: string;
  /** Set where every release so far starts with this number, so that any other is a slip. */
  readonly major?: number;
}

export const KUBERNETES_RELEASES: KnownReleases = {
  product: 'Kubernetes',
  setting: 'kubernetes',
  oldest: '1.22',
  newest: '1.37',
  major: 1,
};

/** False for a slip, such as a chart's version in place of the product's. */
export function isPossibleRelease(release: string, { major }: KnownReleases): boolean {
  return major === undefined || numbersOf(release)[0] === major;
}

/** A sentence, if the release is impossible or older than Carveout knows. */
export function whyUnsupported(release: string, known: KnownReleases): string | undefined {
  const { product, oldest, newest } = known;
  return isPossibleRelease(release, known) && atLeast(release, oldest)
    ? undefined
    : `Carveout knows ${product} ${oldest} to ${newest}.`;
}

export function isNewer(release: string, { newest }: KnownReleases): boolean {
  return !atLeast(newest, numbersOf(release).slice(0, 2).join('.'));
}

/** The one warning for a release that is newer than Carveout knows. */
export function newerReleaseWarning(release: string, known: KnownReleases): string | undefined {
  const { product, newest } = known;
  return isNewer(release, known)
    ? `${product} ${release} is newer than this Carveout knows, so it is evaluated as ${newest}. Update Carveout.`
    : undefined;
}
