import {
  chmodSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  accessSync,
  constants,
} from 'node:fs';
import type { SourceFile } from '../model/document';
import { decode, encode } from '../text/encoding';
import { unreadable } from './files';
import { holdInterrupts } from './interrupts';

export class UnwritableFile extends Error {
  constructor(path: string, why: string) {
    super(`Cannot write ${path}: ${why}.`);
  }
}

/** The file holds the old content or the new, never a part. It keeps its mode, and a link to it stays a link. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    const target = existing ? realpathSync(path) : path;
    if (existing && !existing.isFile()) return writeFileSync(path, content);
    if (existing) accessSync(target, constants.W_OK);
    void holdInterrupts();
    temporary = `${target}.${process.pid}.tmp`;
    writeFileSync(temporary, content, { flag: 'wx', flush: true, mode: existing?.mode });
    if (existing) chmodSync(temporary, existing.mode);
    renameSync(temporary, target);
  } catch (error) {
    if (temporary && (error as NodeJS.ErrnoException).code !== 'EEXIST') rmSync(temporary, { force: true });
    throw new UnwritableFile(path, unreadable(path, error).why);
  }
}

function bytesOf(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UnwritableFile(path, unreadable(path, error).why);
  }
}

/** Replaces a file's text in the encoding that it has, unless it has changed since it was read. */
export function rewrite({ path, text }: SourceFile, newText: string): void {
  const bytes = bytesOf(path);
  const current = decode(bytes);
  if (current?.text !== text) throw new UnwritableFile(path, 'it has changed since it was read');
  if (Buffer.compare(encode(text, current.encoding), bytes) !== 0) {
    throw new UnwritableFile(
      path,
      'it holds bytes that are not valid in its encoding, and they would be lost',
    );
  }
  writeAtomically(path, encode(newText, current.encoding));
}
