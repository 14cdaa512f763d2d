import {
  accessSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { onExit } from 'signal-exit';
import type { SourceFile } from '../model/document';
import { load } from '../model/libraries';
import { relativePath } from '../model/paths';
import { decode, encode } from '../text/encoding';
import { corePath, unreadable } from './files';

export class UnwritableFile extends Error {}

interface Rewrite {
  /** Without a text, the file is new. */
  readonly source: Pick<SourceFile, 'path'> & Partial<SourceFile>;
  readonly text: string;
}

/** The file holds the old content or the new, never a part. It keeps its mode and owner, and a link stays a link. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  naming(path, '', () => write(path, content));
}

/** Replaces each file's text in the encoding that it has. It writes none unless it may write them all. */
export function rewriteAll(rewrites: readonly Rewrite[]): void {
  const ready = rewrites
    .filter(({ source, text }) => text !== source.text)
    .map(({ source: { path, text: before }, text }) =>
      naming(path, ' No file was changed.', () => {
        if (before === undefined) return { path, bytes: newFileOf(path, text) };
        const current = decode(readFileSync(path));
        if (current?.text !== before) throw new Error('it has changed since it was read');
        for (const place of [path, dirname(realpathSync(path))]) accessSync(place, constants.W_OK);
        return { path, bytes: encode(text, current.encoding) };
      }),
    );
  // While a handler is set, Ctrl-C cannot stop synchronous code.
  const release = onExit(() => undefined);
  const written: string[] = [];
  try {
    for (const { path, bytes } of ready) {
      naming(path, ` Already changed: ${written.join(', ') || 'none'}.`, () => write(path, bytes));
      written.push(shown(path));
    }
  } finally {
    release();
  }
}

function newFileOf(path: string, text: string): Uint8Array {
  if (lstatSync(path, { throwIfNoEntry: false })) throw new Error('it exists already');
  mkdirSync(dirname(path), { recursive: true });
  accessSync(dirname(path), constants.W_OK);
  return Buffer.from(text);
}

function write(path: string, content: string | Uint8Array): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  // Such as /dev/stdout, which a rename would replace.
  if (existing && !existing.isFile()) return writeFileSync(path, content);
  if (existing) accessSync(path, constants.W_OK);
  // The library writes with one system call, which a full disk cuts short with no error.
  load.writeFileAtomic().sync(path, '', { tmpfileCreated: (temporary) => writeFileSync(temporary, content) });
}

const shown = (path: string): string => relativePath(corePath('.'), path);

function naming<T>(path: string, outcome: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UnwritableFile(`Cannot write ${shown(path)}: ${unreadable(path, error).why}.${outcome}`);
  }
}
