import { deepEqual } from '../../../expr/jmespath/values';
import type { Cluster } from '../../../model/cluster';
import { groupBy } from '../../../model/collections';
import type { Node } from '../../../model/node';
import { isUnknown } from '../../../model/unknown';
import { isMap, MORE_KEYS, type ValueMap } from '../../../model/value';
import { releasesOf, type Release } from '../../releases';
import { CHART } from './entry';

/** Keys that no other chart's values have. */
const TELLTALE_KEYS = [
  'podSecurityStandard',
  'includeRestrictedPolicies',
  'validationFailureActionByPolicy',
  'policyExclude',
];

/** The installations of the chart that the workspace shows. */
export function chartReleases(cluster: Cluster): readonly Release[] {
  return cluster.derive(findReleases);
}

function findReleases(cluster: Cluster): Release[] {
  const isValuesFile = (root: Node): boolean => root.entries().some(([key]) => TELLTALE_KEYS.includes(key));
  // Big Bang has a chart of the same name with other policies, which it configures under `policies`.
  return releasesOf(cluster, CHART, isValuesFile).filter(
    ({ version, values }) => !version?.includes('-bb') && !isMap(values.at('policies').value),
  );
}

interface ChartValues {
  /** The values that are known, and that no two releases disagree on. */
  readonly values: ValueMap;
  /** Whether what they leave out is at the chart's default. */
  readonly complete: boolean;
}

export function valuesOf(releases: readonly Release[]): ChartValues {
  const maps = releases.map(({ values }) => values.value ?? {});
  const written = maps.flatMap((map) => (isMap(map) ? Object.entries(map) : []));
  const byKey = [...groupBy(written, ([key]) => key).values()];
  const agreed = byKey.filter(
    ([[, first], ...others]) =>
      !isUnknown(first) && others.every(([, other]) => deepEqual(first, other) === true),
  );
  const open =
    releases.some(({ partial }) => partial) ||
    maps.some((map) => !isMap(map) || map[MORE_KEYS] !== undefined);
  return {
    values: Object.fromEntries(agreed.map(([first]) => first)),
    complete: releases.length > 0 && !open && agreed.length === byKey.length,
  };
}
