import { coverageOfPair } from '../../analysis/coverage';
import { judgedWorkloads } from '../../analysis/simulate';
import { phasesOf, resemblesName } from '../../engines/uds/examine';
import type { Entry } from '../../engines/uds/exemptions';
import { faultOf } from '../../engines/uds/faults';
import { nameMatches } from '../../engines/uds/matching';
import type { Cluster } from '../../model/cluster';
import { groupBy } from '../../model/collections';
import { display } from '../../model/unknown';
import type { Workload } from '../../model/workload';
import { aimOf, aimsOf, stepResult, type Aim } from './shared';

/** Why a pattern misses a workload in its namespace. Each cause is one rule's to report. */
type MissCause = 'mutate-only' | 'validate-only' | 'workload-name' | 'some-names' | 'other';

export function missesOf(cluster: Cluster, entry: Entry, cause: MissCause): Aim[] {
  const fault = cluster.deriveFor(faultOf, entry);
  if (fault === 'glob' || fault === 'no-name' || fault === 'posix-class') return [];
  const aims = aimsOf(cluster, entry).filter((aim) => stepResult(aim, 'namespace') === true);
  // An entry that serves one workload was not meant for another that it merely resembles.
  const hasTarget = aims.some(({ matched }) => matched === true);
  if (hasTarget && cause !== 'mutate-only' && cause !== 'validate-only') return [];
  const pool = cause === 'other' ? lookalikes(cluster, entry) : aims;
  return pool.filter((aim) => causeOf(entry, aim) === cause);
}

/** The index finds workloads by how their names start, which a misspelling defeats. */
function lookalikes(cluster: Cluster, entry: Entry): Aim[] {
  const neighbours = cluster.derive(workloadsByNamespace).get(display(entry.target ?? '')) ?? [];
  return neighbours
    .filter((workload) => resemblesName(entry, workload))
    .flatMap((workload) => aimOf(coverageOfPair(cluster, entry, workload)));
}

/** Read it through `cluster.derive`. */
export function workloadsByNamespace(cluster: Cluster): Map<string, Workload[]> {
  return groupBy(judgedWorkloads(cluster), ({ namespace }) => display(namespace ?? ''));
}

function causeOf(entry: Entry, { request, workload }: Aim): MissCause | undefined {
  const { mutate, validate } = phasesOf(entry, request);
  const spellsName = entry.stem.replace(/-$/, '') === workload.name;
  if (validate === true) return mutate === false ? 'validate-only' : undefined;
  if (validate !== false) return validate.cause === 'generated' && spellsName ? 'some-names' : undefined;
  if (mutate === true) return 'mutate-only';
  return spellsName || nameMatches(entry, workload.name) === true ? 'workload-name' : 'other';
}
