import { EXEMPTION_NAMESPACE, readExemptions } from '../../engines/uds/exemptions';
import { isPlacedWell, isValidated, namespaceOf } from '../../engines/uds/refusals';
import type { Node } from '../../model/node';
import { baseName } from '../../model/paths';
import { display, isUnknown } from '../../model/unknown';
import { quote } from '../../model/wording';
import type { Rule } from '../rule';
import { setTo } from './fixes';

export const exemptionNamespace: Rule = {
  id: 'uds-exemption-namespace',
  severity: 'error',
  summary: 'An Exemption outside uds-policy-exemptions',
  *check({ written, cluster }) {
    for (const exemption of written(readExemptions)) {
      const placed = isPlacedWell(cluster, exemption);
      if (placed === true || (isUnknown(placed) && placed.cause === 'template')) continue;
      const at = exemption.node.at('metadata', 'namespace');
      const fixes = [setTo(at, EXEMPTION_NAMESPACE)];
      const advice = `Put it in ${EXEMPTION_NAMESPACE}; the workload's namespace belongs in the matcher.`;
      const where = quote(display(namespaceOf(cluster, exemption) ?? ''));
      if (exemption.namespace === undefined && isValidated(cluster, exemption)) {
        if (placed !== false && cluster.collect(readKustomizedNamespaces).includes(EXEMPTION_NAMESPACE))
          continue;
        const message = `This Exemption names no namespace, and UDS Core rejects it anywhere but in ${EXEMPTION_NAMESPACE}. Add that namespace.`;
        yield { at, message, severity: placed === false ? 'error' : 'warning', fixes };
      } else if (placed === false && isValidated(cluster, exemption)) {
        yield {
          at,
          fixes,
          message: `UDS Core rejects an Exemption in ${where} unless allowAllNsExemptions is on. ${advice}`,
        };
      } else if (placed === false) {
        const message = `An Exemption in ${where} gets in only because UDS Core's webhook ignores that namespace, and nothing validates it. ${advice}`;
        yield { at, message, severity: 'warning', fixes };
      }
    }
  },
};

function readKustomizedNamespaces(root: Node): (string | undefined)[] {
  return /^kustomization\.ya?ml$/.test(baseName(root.file.path)) ? [root.at('namespace').string] : [];
}
