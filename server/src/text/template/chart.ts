import type { Value } from '../../model/value';

/** What a Helm template can know of its chart without running a program. */
export interface ChartContext {
  /** The chart's folder. */
  readonly root: string;
  /** `Chart.yaml` */
  readonly chart: Value;
  /** `values.yaml` with the configured values files merged over it; undefined if the chart has none. */
  readonly values: Value | undefined;
  readonly release: { readonly name?: string; readonly namespace?: string };
}
