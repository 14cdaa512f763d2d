import type { Cluster } from '../model/cluster';
import type { Fix, Severity, Target } from '../model/finding';
import type { Node, Reader } from '../model/node';
import type { DeployedUnit } from '../workspace/deployed';
import type { WorkspaceFile } from '../workspace/file';

/** One file in one cluster. A rule reports only places in that file, so an edit re-checks little. */
export interface RuleContext {
  readonly file: WorkspaceFile;
  readonly cluster: Cluster;
  /** All that the file is checked in, for a claim that must hold in each. */
  readonly clusters: readonly Cluster[];
  /** All that is deployed, in any cluster. */
  readonly units: readonly DeployedUnit[];
  /** All the rules, for those that check a reference to one. */
  readonly rules: readonly Rule[];
  /** What the file says, on each path through a template's branches. For rules that need no workload. */
  readonly written: <T>(reader: Reader<T>) => readonly T[];
  /** What the file adds to the cluster: the very objects that verdicts and coverage refer to. */
  readonly deployed: <T>(reader: Reader<T>) => readonly T[];
}

/** One thing that is wrong with an exception, as the rules that name it and those that see its effect both spell it. */
export interface Cause {
  /** The exception. */
  readonly of: Node;
  readonly cause: string;
}

export interface Report {
  readonly at: Target;
  /** The value, its effect in the cluster, and the next step. Plain text. */
  readonly message: string;
  /** In place of the rule's own, where this case is more or less certain. */
  readonly severity?: Severity;
  readonly related?: readonly { readonly at: Target; readonly message: string }[];
  readonly fixes?: readonly Fix[];
  /** The cause that this report names. */
  readonly explains?: readonly Cause[];
  /** It is left out if a rule that is on explains one of these in the same cluster. */
  readonly symptomOf?: readonly Cause[];
  /** Reports of one rule with the same key are one mistake: the first stays, and the others become its related places. */
  readonly mistake?: string;
}

export interface Rule {
  /** Also names its page, `docs/rules/<id>.md`. Users store it, so it never changes. */
  readonly id: string;
  readonly severity: Severity;
  /** One line, for lists of rules. */
  readonly summary: string;
  /** It is run only on a file that has such an object. Set it with `about`. */
  readonly isAbout?: (root: Node) => boolean;
  check(context: RuleContext): Iterable<Report>;
}

/** Rules that can find nothing in a file without such an object. Most files have none, and so skip them all at once. */
export function about(isAbout: (root: Node) => boolean, rules: readonly Rule[]): Rule[] {
  return rules.map((rule) => ({ ...rule, isAbout }));
}
