import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, it } from 'vitest';
import { REPOSITORY } from './programs';

export function readJsonLines(path: string): any[] {
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Verdicts recorded from a real engine, in `test/cases`. */
export function recordedCases(name: string) {
  return readJsonLines(resolve(REPOSITORY, 'test/cases', `${name}.jsonl`));
}

/** Tests on third-party data, which is read in place from `../shared` and never committed. */
export function describeShared(name: string, title: string, body: (path: string) => void) {
  const path = resolve(REPOSITORY, '../shared', name);
  if (existsSync(path)) return describe(title, () => body(path));
  console.warn(`Skipped "${title}": ../shared/${name} is absent.`);
  it.skip(title);
}
