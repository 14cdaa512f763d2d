import type { Node } from '../../model/node';
import type { Text } from '../../model/unknown';
import type { GivenValues } from './given-values';

export interface Release {
  /** What names the chart. */
  readonly at: Node;
  /** Undefined where nothing installs the chart. */
  readonly name: Text | undefined;
  readonly namespace: Text | undefined;
  readonly values: GivenValues;
  /** Nothing in the files installs the chart, so its user may well choose other values. */
  readonly isAssumed?: boolean;
  /** The values stand in place of the chart's own, as Flux has it with `valuesFiles`. */
  readonly ownValues?: 'replaced' | undefined;
  /** Objects that name no namespace stay so, as in the output of `helm template`. */
  readonly leavesNamespace?: boolean;
  /** What Zarf puts in place of a placeholder. */
  readonly placeholder?: (label: string) => Text | undefined;
}
