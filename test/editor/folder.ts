import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A new temporary folder with these files. */
export function makeFolder(files: Record<string, string> = {}) {
  return writeFiles(realpathSync(mkdtempSync(join(tmpdir(), 'carveout-'))), files);
}
