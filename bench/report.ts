import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REPOSITORY } from '../test/support/programs';
import type { Server } from './client';
import { median } from './measure';

export const BIN = join(REPOSITORY, 'dist/carveout.js');
export const serverOf = (bin: string): Server => ({ args: [bin, 'lsp', '--stdio'], settings: {} });
export const CARVEOUT = serverOf(BIN);
export const scratch = mkdtempSync(join(tmpdir(), 'carveout-bench-'));

export const figure = (value: number, unit: string) =>
  `${value < 10 ? value.toFixed(1) : Math.round(value)} ${unit}`;

export function row(
  work: string,
  ours: number,
  theirs: number,
  unit: string,
  target: string,
  holds: (ratio: number) => boolean,
  ratio = theirs / ours,
) {
  console.log(
    `| ${work} | ${figure(ours, unit)} | ${figure(theirs, unit)} | ${ratio.toFixed(1)} | ${target} | ${holds(ratio) ? 'met' : 'MISSED'} |`,
  );
}

export const atLeast = (times: number) => [`at least ${times}`, (ratio: number) => ratio >= times] as const;
export const atMost = (times: number) => [`at most ${times}`, (ratio: number) => ratio <= times] as const;

export async function inTurns(rounds: number, ours: () => Promise<number>, theirs: () => Promise<number>) {
  const results: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    results[0].push(await ours());
    results[1].push(await theirs());
  }
  return [median(results[0]), median(results[1])] as const;
}
