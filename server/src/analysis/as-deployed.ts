import { sentBefore } from '../kubernetes/install-order';
import type { Cluster } from '../model/cluster';
import { groupBy } from '../model/collections';
import type { Violation } from '../model/decision';
import type { Node } from '../model/node';
import type { Unit } from '../model/unit';
import { display } from '../model/unknown';
import { clauseOf } from '../model/wording';
import type { Workload } from '../model/workload';
import { isOwnedByEngine } from '../plugin/engines';

/** The policies and exceptions of its own release that the workload is sent before, each with the reason. */
export function laterThan(cluster: Cluster, { node }: Workload): Map<Node, string> {
  const peers = node.doc.unit?.installer
    ? (cluster.derive(policyObjectsByUnit).get(node.doc.unit) ?? [])
    : [];
  return new Map(
    peers.flatMap((peer) => {
      const why = sentBefore(node, peer);
      return why === undefined ? [] : [[peer, why]];
    }),
  );
}

function policyObjectsByUnit(cluster: Cluster): ReadonlyMap<Unit | undefined, readonly Node[]> {
  const own = cluster.roots.filter((root) => root.doc.unit?.installer && isOwnedByEngine(root));
  return groupBy(own, ({ doc }) => doc.unit);
}

/** The clause that tells which exception comes too late. Undefined if none of the later ones waives anything. */
export function lateException(
  violations: readonly Violation[],
  later: ReadonlyMap<Node, string>,
): string | undefined {
  for (const { node, name } of violations.flatMap(({ waivedBy }) => waivedBy))
    for (const [root, why] of later)
      if (root.contains(node)) return `it is sent before its exception ${display(name)}: ${why}`;
  return undefined;
}

/** What an object that may not be deployed would break is not known to be broken. */
export function ifDeployed(violation: Violation, { node }: Workload): Violation {
  const whyUnknown = node.doc.mayBeAbsent;
  if (!whyUnknown || violation.status !== 'blocked') return violation;
  return {
    ...violation,
    status: 'unknown',
    reason: `${clauseOf(violation.reason)}, if it is deployed at all: ${whyUnknown.reason}`,
  };
}
