import type { Need } from '../../../analysis/suggest/need';
import { shortfallOf } from '../../../analysis/suggest/shortfall';
import type { Remedy } from '../../../analysis/suggest/writer';
import type { Cluster } from '../../../model/cluster';
import { unique } from '../../../model/collections';
import type { Violation } from '../../../model/decision';
import { qualifiedName } from '../../../model/resource';
import { listOf } from '../../../model/wording';
import { isCertainlyInstalled } from '../read/catalog';
import { installationOf } from '../read/installation';

export function kyvernoRemedy(needs: readonly Need[], cluster: Cluster): Remedy {
  const policies = listOf(unique(needs.map(({ violation }) => violation.policy)), 'and', 3);
  const shortfall = shortfallOf(needs, cluster, (near) => `PolicyException ${qualifiedName(near)}`);
  if (shortfall) return shortfall;
  const proviso =
    installationOf(cluster).exceptionsEnabled.value === false ? ', once exceptions are switched on' : '';
  return { text: `A PolicyException for ${policies} would lift it${proviso}.` };
}

export function isAssumedPolicy({ source }: Violation, cluster: Cluster): boolean {
  return source?.doc.origin === 'assumed' && !isCertainlyInstalled(cluster);
}
