import type { SourceFile } from '../model/document';
import { baseName, folderOf, isInside, relativePath, resolvePath } from '../model/paths';
import { decode } from '../text/encoding';
import { isConfigName, pathsNamedBy } from '../workspace/config';
import { ProgramFailure, runProgram } from './program';
import { isManifestName } from './walk';

/** Only plumbing runs, which starts no hook, filter or pager. These keep it from a monitor program and the network. */
const SAFE_FLAGS = ['--no-pager', '-c', 'core.fsmonitor=false', '-c', 'protocol.allow=never'];
const SAFE_ENVIRONMENT = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0' };
const SUBMODULE = '160000';
const LINK = '120000';

/** A tree of the repository whose work tree is `top`. */
interface Revision {
  readonly top: string;
  readonly tree: string;
}

interface Entry {
  readonly mode: string;
  readonly id: string;
  readonly path: string;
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

/** The manifests at or below `scope` and what they depend on, under the paths that they would have on disk. */
export async function readRevision(revision: Revision, scope: string): Promise<SourceFile[]> {
  const entries = await entriesOf(revision);
  const isWithin = (place: string, path: string): boolean =>
    path === place ||
    (isInside(place, path) && isManifestName(path) && !path.slice(place.length).includes('/node_modules/'));
  const steers = (path: string): boolean =>
    isInside(folderOf(path), scope) && (isConfigName(path) || /^(Chart|values)\.yaml$/.test(baseName(path)));
  const own = await readEntries(
    revision,
    entries.filter(({ path }) => isWithin(scope, path) || steers(path)),
  );
  const charts = own.filter(({ path }) => baseName(path) === 'Chart.yaml').map(({ path }) => folderOf(path));
  const named = own
    .filter(({ path }) => isConfigName(path))
    .map((source) => pathsNamedBy(source, charts))
    .flatMap(({ policies, valuesFiles }) => [...policies, ...valuesFiles.flat()]);
  const isNamed = (path: string): boolean =>
    named.some((place) => isWithin(place, path)) && !isWithin(scope, path);
  const submodules = entries.filter(
    ({ mode, path }) =>
      mode === SUBMODULE && [scope, ...named].some((place) => place === path || isInside(place, path)),
  );
  const nested = await Promise.all(submodules.map((entry) => readSubmodule(entry)));
  return [
    ...own,
    ...(await readEntries(
      revision,
      entries.filter(({ path }) => isNamed(path)),
    )),
    ...nested.flat(),
  ];
}

/** The manifests below `folder` that git tracks although a `.gitignore` leaves them out. */
export async function trackedButIgnored(folder: string): Promise<string[]> {
  const listing = await git(folder, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
  return listing
    .toString()
    .split('\0')
    .map((name) => resolvePath(folder, name))
    .filter((path) => isManifestName(path) && !path.slice(folder.length).includes('/node_modules/'));
}

/** One that is not checked out has no files on either side. */
async function readSubmodule({ id, path }: Entry): Promise<SourceFile[]> {
  const revision = await findRevision(path, id).catch((error: unknown) => {
    if (!(error instanceof ProgramFailure)) throw error;
  });
  return revision?.top === path ? readRevision(revision, path) : [];
}

async function entriesOf({ top, tree }: Revision): Promise<Entry[]> {
  const listing = await git(top, ['ls-tree', '-r', '-z', '--full-tree', tree]);
  return [...listing.toString().matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].map(
    ([, mode = '', id = '', name = '']) => ({ mode, id, path: resolvePath(top, name) }),
  );
}

async function readEntries({ top, tree }: Revision, entries: readonly Entry[]): Promise<SourceFile[]> {
  const files = entries.filter(
    ({ mode, path }) => mode !== SUBMODULE && !(mode === LINK && /[\n\r]/.test(path)),
  );
  if (files.length === 0) return [];
  const names = files.map(
    ({ mode, id, path }) => `${mode === LINK ? `${tree}:${relativePath(top, path)}` : id}\n`,
  );
  const output = await git(top, ['cat-file', '--batch', '--follow-symlinks'], names.join(''));
  let offset = 0;
  return files.flatMap(({ path }) => {
    const start = output.indexOf('\n', offset) + 1;
    const header = output.toString('utf8', offset, start - 1);
    const size = / (\d+)$/.exec(header)?.[1];
    if (size === undefined)
      throw new ProgramFailure(
        `git does not have the content of ${relativePath(top, path)} in this revision.`,
      );
    offset = start + Number(size) + 1;
    const text = header.includes(' blob ') ? decode(output.subarray(start, offset - 1))?.text : undefined;
    return text === undefined ? [] : [{ path, text }];
  });
}
