import type { Cluster } from '../../model/cluster';
import type { Exception } from '../../model/exception';
import { afterColon } from '../../model/wording';
import { laterThan } from '../as-deployed';
import { coverageOfWorkload, type Coverage } from '../coverage';
import type { Need } from './need';
import type { Remedy } from './writer';

/** The exception that is meant to lift these denials, and why it does not. They are of one workload and engine. */
export function shortfallOf(
  [first]: readonly Need[],
  cluster: Cluster,
  titleOf: (exception: Exception) => string,
): Remedy | undefined {
  const coverage =
    first &&
    coverageOfWorkload(cluster, first.request.workload).find(
      ({ exception, stillBlocked }) => exception.engine === first.violation.engine && stillBlocked.length > 0,
    );
  if (!coverage) return undefined;
  const { exception } = coverage;
  const name = exception.node.at('metadata', 'name');
  return {
    text: `${titleOf(exception)} is meant to lift it, but ${whyShort(coverage, cluster)}`,
    related: [{ at: name.isSet ? name : exception.node, message: 'The exception' }],
  };
}

function whyShort(
  { exception, exceptionMatches, stillBlocked, simulation }: Coverage,
  cluster: Cluster,
): string {
  const step = exceptionMatches
    .filter(({ admission }) => admission.violations.some((violation) => stillBlocked.includes(violation)))
    .flatMap(({ match }) => match.steps)
    .find(({ result }) => result === false);
  if (step) return `${step.field === 'in-force' ? '' : 'does not apply: '}${afterColon(step.text)}`;
  const isLate = [...laterThan(cluster, simulation.workload).keys()].some((root) =>
    root.contains(exception.node),
  );
  return isLate ? 'is installed after it.' : 'does not cover this.';
}
