import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Value } from '../../model/value';
import { corePath } from '../files';
import { onInterrupt } from '../interrupts';

/** Rendered objects, by the path of the file that each came from. */
export type Output = ReadonlyMap<string, readonly Value[]>;

/**
 * Gives a program an empty home and no PATH, so that it finds no plugin, no cluster, no credentials,
 * and no git to fetch with.
 */
export async function inScratchFolder<T>(
  work: (folder: string, env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const folder = corePath(realpathSync.native(mkdtempSync(join(tmpdir(), 'carveout-'))));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const release = onInterrupt(remove);
  try {
    return await work(folder, {
      HOME: folder,
      USERPROFILE: folder,
      APPDATA: folder,
      SystemRoot: process.env.SystemRoot,
      PATH: '',
    });
  } finally {
    remove();
    release();
  }
}
