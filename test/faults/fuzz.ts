import { createContext, Script } from 'node:vm';
import { expect } from 'vitest';
import { Random } from '../support/random';

/** `FUZZ=100` runs a hundred times the rounds, and `FUZZ_FROM=n` starts at the seed that a failure names. */
const SCALE = Number(process.env.FUZZ ?? 1);
const FIRST_SEED = Number(process.env.FUZZ_FROM ?? 0);
/** Only a way to name the seed of a round that never ends. */
const HANG_MS = 60_000;

export const FUZZ_TIMEOUT = 120_000 * Math.max(SCALE, 1);

export function seeds(rounds: number) {
  return Array.from({ length: Math.ceil(rounds * SCALE) }, (_, index) => FIRST_SEED + index);
}

/** Runs every round, and then fails with the first seed of each distinct fault. */
export function fuzz(rounds: number, round: (random: Random, seed: number) => void) {
  const faults = new Map<string, string>();
  const script = new Script('work()');
  const context = createContext({});
  for (const seed of seeds(rounds)) {
    context.work = () => round(new Random(seed), seed);
    try {
      script.runInContext(context, { timeout: HANG_MS });
    } catch (error: any) {
      const place = /^ +at .*/m.exec(error.stack)?.[0] + error.message.slice(0, 60);
      if (!faults.has(place))
        faults.set(place, `Seed ${seed}: ${error.stack.split('\n').slice(0, 12).join('\n')}`);
    }
  }
  if (faults.size > 0) expect.fail([...faults.values()].join('\n\n'));
}
