import { excessOf, patternFor } from '../../../engines/kyverno/pod-security/images';
import { describeResource } from '../../../model/resource';
import { listOf, quote } from '../../../model/wording';
import type { Rule } from '../../rule';
import { imageUses, replacePattern } from './image-use';
import { acceptedExceptions } from './subjects';

export const exemptSidecar: Rule = {
  id: 'kyverno-exempt-sidecar',
  severity: 'warning',
  summary: 'A container is exempt without need, and images could leave it out',
  *check(context) {
    for (const exception of acceptedExceptions(context)) {
      for (const { entry, node, pattern, needed, spare } of context.cluster.deriveFor(imageUses, exception)) {
        const [victim] = spare;
        if (!victim || excessOf(pattern)) continue;
        const better = needed.map(patternFor);
        yield {
          at: node,
          message: `${quote(pattern)} also exempts container ${victim.container.name} (${victim.image}) of ${describeResource(victim.workload)} from ${entry.controlName.string}, which it does not need. Use ${listOf(better.map(quote), 'and', 3)}.`,
          related: spare
            .slice(0, 10)
            .map(({ container }) => ({ at: container.node.at('image'), message: 'Exempt without need' })),
          fixes: replacePattern(node, better),
        };
      }
    }
  },
};
