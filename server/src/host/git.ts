import { resolvePath } from '../model/paths';
import { runProgram, runProgramNow } from './program';

/** Only plumbing runs, which starts no hook, filter or pager. These keep it from a monitor program and the network. */
const SAFE_FLAGS = ['--no-pager', '-c', 'core.fsmonitor=false', '-c', 'protocol.allow=never'];
const SAFE_ENVIRONMENT = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0' };

export const SUBMODULE_MODE = '160000';
export const LINK_MODE = '120000';

/** A tree of the repository whose work tree is `top`. */
export interface Revision {
  readonly top: string;
  readonly tree: string;
}

export interface GitEntry {
  readonly mode: string;
  readonly id: string;
  readonly path: string;
  /** The work tree of the repository that holds it. */
  readonly top: string;
}

function git(cwd: string, args: readonly string[], input?: string): Promise<Buffer> {
  return runProgram('git', [...SAFE_FLAGS, ...args], {
    cwd,
    input,
    env: { ...process.env, ...SAFE_ENVIRONMENT },
  });
}

/** Undefined if the repository around `folder` has no such revision. Without a repository, throws `ProgramFailure`. */
export async function findRevision(folder: string, name: string): Promise<Revision | undefined> {
  const top = resolvePath(folder, (await git(folder, ['rev-parse', '--show-cdup'])).toString().trim() || '.');
  if (/[\n\r\0]/.test(name)) return undefined;
  // The name goes to standard input, where nothing can pass for a flag.
  const answer = await git(top, ['cat-file', '--batch-check'], `${name}^{tree}\n`);
  const tree = /^([0-9a-f]+) tree \d+$/.exec(answer.toString().trim())?.[1];
  return tree === undefined ? undefined : { top, tree };
}

/** The files of the repository at `top` that git tracks although a `.gitignore` leaves them out. */
export async function trackedButIgnored(top: string): Promise<string[]> {
  const listing = await git(top, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
  return pathsIn(listing, top);
}

/** The YAML files of the work tree, tracked or not, that match an extended regular expression. Fails if none does. */
export async function yamlFilesMatching(top: string, pattern: string): Promise<string[]> {
  const flags = ['-lzIE', '--untracked', '--no-color', '--no-textconv', '--no-recurse-submodules'];
  const listing = await git(top, ['grep', ...flags, '-e', pattern, '--', '*.yaml', '*.yml']);
  return pathsIn(listing, top);
}

function pathsIn(listing: Buffer, top: string): string[] {
  return listing
    .toString()
    .split('\0')
    .filter(Boolean)
    .map((name) => resolvePath(top, name));
}

export async function entriesOf({ top, tree }: Revision): Promise<GitEntry[]> {
  return entriesIn(
    await git(top, ['ls-tree', '-r', '-z', '--full-tree', tree]),
    /(\d+) \w+ (\w+)\t([^\0]*)\0/g,
    top,
  );
}

/** The submodules as the index has them. */
export async function stagedSubmodules(top: string): Promise<GitEntry[]> {
  const entries = entriesIn(
    await git(top, ['ls-files', '-z', '--stage']),
    /(\d+) (\w+) \d\t([^\0]*)\0/g,
    top,
  );
  return entries.filter(({ mode }) => mode === SUBMODULE_MODE);
}

function entriesIn(listing: Buffer, line: RegExp, top: string): GitEntry[] {
  return [...listing.toString().matchAll(line)].map(([, mode = '', id = '', name = '']) => ({
    mode,
    id,
    path: resolvePath(top, name),
    top,
  }));
}

/** By their ids. One that a partial clone lacks is left out. */
export function readBlobs(top: string, ids: readonly string[]): Map<string, Buffer> {
  const output = runProgramNow('git', [...SAFE_FLAGS, 'cat-file', '--batch'], {
    cwd: top,
    input: ids.map((id) => `${id}\n`).join(''),
    env: { ...process.env, ...SAFE_ENVIRONMENT },
  });
  const blobs = new Map<string, Buffer>();
  let offset = 0;
  for (const id of ids) {
    const start = output.indexOf('\n', offset) + 1;
    const size = / (\d+)$/.exec(output.toString('utf8', offset, start - 1))?.[1];
    offset = size === undefined ? start : start + Number(size) + 1;
    if (size !== undefined) blobs.set(id, output.subarray(start, offset - 1));
  }
  return blobs;
}
