import type { Formula } from '../../expr/sets/formula';
import type { Cluster } from '../../model/cluster';
import type { EngineId } from '../../model/settings';
import { activeEngines } from '..';
import { kyvernoDuties } from '../kyverno/duties';
import { namesakesIn } from '../kyverno/duties/namesakes';
import { psaDuties } from '../psa/duties';
import { udsDuties } from '../uds/duties';
import type { Duty, Side } from './duty';
import { wellFormed } from './fields';

const READERS: Readonly<Record<EngineId, (side: Side) => Duty[]>> = {
  kyverno: kyvernoDuties,
  uds: udsDuties,
  psa: psaDuties,
};

/** The requests that can reach admission in these clusters. */
export function possibleRequests(...clusters: readonly Cluster[]): Formula {
  return wellFormed(clusters.flatMap(namesakesIn));
}

/** Those of every engine that is in use, by key. */
export function dutiesOf(side: Side): ReadonlyMap<string, Duty> {
  return new Map(
    side.cluster
      .derive(activeEngines)
      .flatMap(({ id }) => READERS[id](side).map((duty) => [duty.key, duty] as const)),
  );
}
