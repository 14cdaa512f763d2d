import { tighteningOf } from '../../analysis/suggest/tighten';
import type { Cluster } from '../../model/cluster';
import type { Exception } from '../../model/exception';
import { listOf } from '../../model/wording';
import type { Action } from '../provider';

const MOST_NAMED = 6;

export function tightenActions(exception: Exception, cluster: Cluster): Action[] {
  const tightening = cluster.deriveFor(tighteningOf, exception);
  if (!tightening) return [];
  const { edits, lost, before, after } = tightening;
  const dropped = listOf([
    ...lost.slice(0, MOST_NAMED),
    ...(lost.length > MOST_NAMED ? [`${lost.length - MOST_NAMED} more`] : []),
    'any workload that is not in these files',
  ]);
  return [
    {
      title: 'Tighten to what the known workloads need',
      kind: 'refactor',
      edits,
      preview: `No longer covered: ${dropped}. Before: ${before} After: ${after}`,
    },
  ];
}
