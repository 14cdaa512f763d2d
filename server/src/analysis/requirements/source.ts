import type { Cluster } from '../../model/cluster';
import type { Assumption, Violation } from '../../model/decision';
import type { Node } from '../../model/node';
import type { ValueMap } from '../../model/value';
import type { Workload } from '../../model/workload';
import { PerEngine } from '../../plugin/per-engine';
import type { Namesake } from '../../scope/formula/fields';
import type { Side } from '../../scope/side';
import type { Requirement } from './requirement';

/** Labels the well-known policies that only an exception's word puts in a cluster. They serve for examples. */
export const GUESSED = 'assumed';

/** An engine's part in `diff`. */
export interface RequirementSource {
  requirements(side: Side): Requirement[];
  /** Whether a policy may only report, somewhere. */
  audits?(cluster: Cluster): boolean;
  /** The custom kinds that its objects name and that are called like a built-in one. */
  namesakes?(cluster: Cluster): Namesake[];
  /**
   * How a change to this object can change verdicts in `cluster`, though no requirement shows it: `is read by a policy`.
   * `home` holds the object, and may be the earlier side.
   */
  indirectEffectOf?(object: Workload, cluster: Cluster, home: Cluster): string | undefined;
  /** The policies that are in no file, and that the cluster must assume to be compared with the other. */
  assumedPolicies?(side: Side): readonly Node[];
  /** What is said of those. */
  assumptions?(cluster: Cluster): readonly Assumption[];
  /** The Pod, changed so that it may pass the rule behind this violation. */
  complying?(pod: ValueMap, violation: Violation): ValueMap;
}

export const REQUIREMENT_SOURCES = new PerEngine<RequirementSource>();
