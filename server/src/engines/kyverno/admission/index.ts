import type { Cluster } from '../../../model/cluster';
import type { Node } from '../../../model/node';
import { schemaProblems } from '../../../text/schema';
import { readSchemaBindings } from './bindings';

export interface Rejection {
  /** `kyverno apply` checks an exception against the schema alone. */
  readonly by: 'schema' | 'webhook';
  readonly node: Node;
  /** What is wrong, as a clause. */
  readonly reason: string;
}

/** Why the cluster certainly refuses this exception or policy. Empty if it may accept it. */
export function rejectionsOf(root: Node, cluster: Cluster): readonly Rejection[] {
  return cluster.deriveFor(findRejections, root);
}

function findRejections(_cluster: Cluster, root: Node): Rejection[] {
  return root
    .read(readSchemaBindings)
    .flatMap(schemaProblems)
    .map(({ node, statement }) => ({ by: 'schema', node, reason: statement }));
}
