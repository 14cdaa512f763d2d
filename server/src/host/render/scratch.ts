import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Value } from '../../model/value';
import { corePath } from '../files';

/** Rendered objects, by the path of the file that each came from. */
export type Output = ReadonlyMap<string, readonly Value[]>;

/**
 * Gives a program an empty home and no PATH, so that it finds no plugin, no cluster, no credentials,
 * and no git to fetch with.
 */
export async function inScratchFolder<T>(
  work: (folder: string, env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const folder = corePath(await realpath(await mkdtemp(join(tmpdir(), 'carveout-'))));
  try {
    return await work(folder, {
      HOME: folder,
      USERPROFILE: folder,
      APPDATA: folder,
      SystemRoot: process.env.SystemRoot,
      PATH: '',
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
