import { tooNew } from '../../engines/psa/config/faults';
import { readLiveSources } from '../../engines/psa/config/sources';
import { kubernetesVersion } from '../../engines/psa/levels';
import { changeTo } from '../change-to';
import type { Rule } from '../rule';

export const psaApiVersion: Rule = {
  id: 'psa-api-version',
  severity: 'error',
  summary: 'The PodSecurityConfiguration version is newer than the cluster.',
  *check({ written, cluster }) {
    for (const source of written(readLiveSources)) {
      const found = tooNew(source, cluster);
      if (!found) continue;
      const { node, needs, readable } = found;
      yield {
        at: node,
        message: `This apiVersion needs Kubernetes ${needs}, so on ${kubernetesVersion(cluster)} the API server will not start. ${readable ? `Use ${readable}.` : 'Upgrade the cluster first.'}`,
        fixes: readable ? [changeTo(node, readable)] : [],
      };
    }
  },
};
