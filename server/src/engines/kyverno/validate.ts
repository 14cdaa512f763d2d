import type { Cluster } from '../../model/cluster';
import type { Decision, Violation } from '../../model/decision';
import { isUnknown } from '../../model/unknown';
import type { Request } from '../../model/workload';
import { celFamily } from './cel';
import { gates } from './installation/gates';
import { validateLegacy } from './legacy/validate';
import { uncomputedMutators } from './mutation';

/** The gates, then both families of policies. */
export function validate(request: Request, cluster: Cluster): Decision {
  const { judged, trace } = gates(request, cluster);
  if (judged === false) return { violations: [], results: [], trace };
  const parts = [...legacyDecisions(request, cluster), celFamily.validate(request, cluster)];
  const decision = {
    violations: parts.flatMap((part) => part.violations),
    results: parts.flatMap((part) => part.results),
    trace: parts.flatMap((part) => part.trace),
  };
  const [mutator] = uncomputedMutators(request, cluster);
  if (!mutator) return isUnknown(judged) ? inDoubt(decision, judged.reason) : decision;
  const reason = `${mutator.policy} may change the request first, and Carveout does not compute mutations`;
  const doubted = inDoubt(decision, reason);
  const unknown: Violation = { engine: 'kyverno', ...mutator, status: 'unknown', waivedBy: [], reason };
  return { ...doubted, violations: [...doubted.violations, unknown] };
}

/** Behind the gates that both families share, the legacy one has its own. */
function legacyDecisions(request: Request, cluster: Cluster): readonly Decision[] {
  const { judged, trace } = gates(request, cluster, 'legacy');
  const passage = { violations: [], results: [], trace };
  if (judged === false) return [passage];
  const decisions = validateLegacy(request, cluster);
  return judged === true ? decisions : [passage, ...decisions.map((each) => inDoubt(each, judged.reason))];
}

function inDoubt({ violations, results, trace }: Decision, reason: string): Decision {
  return {
    violations: violations.map((violation) =>
      violation.status === 'blocked'
        ? { ...violation, status: 'unknown', reason: `${violation.reason.replace(/\.$/, '')}, but ${reason}` }
        : violation,
    ),
    results: results.map((result) => ({ ...result, result: 'unknown' })),
    trace,
  };
}
