import { kyvernoHas } from '../../../engines/kyverno/installation';
import { readLegacyExceptions } from '../../../engines/kyverno/legacy/exceptions';
import { SINCE } from '../../../engines/kyverno/versions';
import type { Rule } from '../../rule';

export const legacyException: Rule = {
  id: 'kyverno-legacy-exception',
  severity: 'info',
  summary: 'The kyverno.io PolicyException is deprecated in this release',
  check({ written, cluster }) {
    if (!kyvernoHas(cluster, 'legacyKindsDeprecated')) return [];
    return written(readLegacyExceptions).map(({ node }) => ({
      at: node.at('kind'),
      message: `The kyverno.io PolicyException is deprecated since Kyverno ${SINCE.legacyKindsDeprecated}, and has no effect on a ValidatingPolicy. When its policies move to CEL, run "carveout migrate".`,
    }));
  },
};
