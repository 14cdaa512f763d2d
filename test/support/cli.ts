import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { REPOSITORY } from './programs';
import { splitFiles, TODAY } from './workspace';

export const BIN = join(REPOSITORY, 'dist/carveout.js');

interface RunOptions {
  cwd?: string;
  input?: string | Buffer;
  env?: Record<string, string>;
  nodeFlags?: string[];
}

/** Runs the built command line; `npm test` builds it first. */
export function carveout(args: string[], { cwd = REPOSITORY, input, env, nodeFlags = [] }: RunOptions = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [...nodeFlags, BIN, ...args], {
    cwd,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    env: { ...process.env, NO_COLOR: '', FORCE_COLOR: '', ...env },
  });
  return { status, stdout, stderr };
}

export function carveoutJson(args: string[], options?: RunOptions) {
  const result = carveout([...args, '--format', 'json', '--today', TODAY], options);
  if (!result.stdout) throw new Error(`No output. ${result.stderr}`);
  return { ...result, json: JSON.parse(result.stdout) };
}

/** Writes a fixture into a folder that is removed when the test ends. */
export function folderWith(fixture: string | Record<string, string | Uint8Array>) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'carveout-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(typeof fixture === 'string' ? splitFiles(fixture) : fixture)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
