import { isJudged, simulate } from '../../analysis/simulate';
import { suggestFor } from '../../analysis/suggest';
import { summaryOf } from '../../analysis/suggest/write';
import { readExceptions } from '../../engines';
import { readWorkloads } from '../../engines/requests/workloads';
import type { Workload } from '../../model/workload';
import { bullets, paragraphs } from '../markdown';
import type { CursorContext, Provider } from '../provider';
import { tightenActions } from './tighten';
import { workloadActions } from './workload';

export const suggestFeatures: Provider = {
  *actions(context) {
    const { root, node, cluster } = context;
    const workload = deniedWorkload(context);
    if (workload) yield* workloadActions(workload, cluster);
    const exceptions = root.read(readExceptions);
    const exception =
      exceptions.length === 1 ? exceptions[0] : exceptions.find((each) => each.node.contains(node));
    if (exception) yield* tightenActions(exception, cluster);
  },

  /** Where the finding is, it tells why no action writes an exception. */
  hover(context) {
    const workload = context.root.at('metadata', 'name').contains(context.node)
      ? deniedWorkload(context)
      : undefined;
    const suggestion = workload && context.cluster.deriveFor(suggestFor, workload);
    return suggestion?.proposals.length === 0
      ? paragraphs(summaryOf(suggestion), bullets(suggestion.obstacles))
      : undefined;
  },
};

function deniedWorkload({ root, cluster }: CursorContext): Workload | undefined {
  return root
    .read(readWorkloads)
    .find((workload) => isJudged(cluster, workload) && simulate(cluster, workload).verdict === 'denied');
}
