import { runInNewContext } from 'node:vm';
import { expect } from 'vitest';
import { Random } from '../support/random';

/** `FUZZ=100` runs a hundred times the rounds, and `FUZZ_FROM=n` starts at the seed that a failure names. */
const SCALE = Number(process.env.FUZZ ?? 1);
const FIRST_SEED = Number(process.env.FUZZ_FROM ?? 0);
/** Only a way to name the seed of a round that never ends. */
const HANG_MS = 300_000;
const BATCH_MS = 1000;

export const FUZZ_TIMEOUT = 900_000 * Math.max(SCALE, 1);

export function seeds(rounds: number) {
  return Array.from({ length: Math.ceil(rounds * SCALE) }, (_, index) => FIRST_SEED + index);
}

/** Runs every round, and then fails with the first seed of each distinct fault. */
export function fuzz(rounds: number, round: (random: Random) => void) {
  const faults = new Map<string, string>();
  const waiting = seeds(rounds).reverse();
  let seed = FIRST_SEED;
  const note = (error: any) => {
    const place = /^ +at .*/m.exec(error.stack)?.[0] + error.message.slice(0, 60);
    if (!faults.has(place))
      faults.set(place, `Seed ${seed}: ${error.stack.split('\n').slice(0, 12).join('\n')}`);
  };
  // A watchdog for each round would cost more than most rounds do.
  const runBatch = () => {
    for (const end = performance.now() + BATCH_MS; waiting.length > 0 && performance.now() < end;) {
      seed = waiting.pop()!;
      try {
        round(new Random(seed));
      } catch (error) {
        note(error);
      }
    }
  };
  while (waiting.length > 0) {
    try {
      runInNewContext('runBatch()', { runBatch }, { timeout: HANG_MS });
    } catch (error) {
      note(error);
    }
  }
  if (faults.size > 0) expect.fail([...faults.values()].join('\n\n'));
}
