import type { EngineId } from '../../model/settings';
import { activeEngines } from '..';
import { kyvernoDuties } from '../kyverno/duties';
import { psaDuties } from '../psa/duties';
import { udsDuties } from '../uds/duties';
import type { Duty, Side } from './duty';

const READERS: Readonly<Record<EngineId, (side: Side) => Duty[]>> = {
  kyverno: kyvernoDuties,
  uds: udsDuties,
  psa: psaDuties,
};

/** Those of every engine that is in use, by key. */
export function dutiesOf(side: Side): ReadonlyMap<string, Duty> {
  return new Map(
    side.cluster
      .derive(activeEngines)
      .flatMap(({ id }) => READERS[id](side).map((duty) => [duty.key, duty] as const)),
  );
}
