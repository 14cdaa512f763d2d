import { isJudged, simulate } from '../../analysis/simulate';
import { readExceptions } from '../../engines';
import { readWorkloads } from '../../engines/requests/workloads';
import type { Provider } from '../provider';
import { tightenActions } from './tighten';
import { workloadActions } from './workload';

export const suggestFeatures: Provider = {
  *actions({ root, node, cluster }) {
    for (const workload of root.read(readWorkloads)) {
      if (isJudged(cluster, workload) && simulate(cluster, workload).verdict === 'denied')
        yield* workloadActions(workload, cluster);
    }
    const exceptions = root.read(readExceptions);
    const exception =
      exceptions.length === 1 ? exceptions[0] : exceptions.find((each) => each.node.contains(node));
    if (exception) yield* tightenActions(exception, cluster);
  },
};
