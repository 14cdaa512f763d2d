import { ADMISSION_SORT, sortsIn, type Version } from '../analysis/diff/sides';
import { readSaved, type Saved } from '../analysis/inventory/saved';
import { corePath, readSource, readSourceIfAny, statIfAny } from '../host/files';
import { findRevision, readRevision, trackedButIgnored } from '../host/git';
import { ProgramFailure } from '../host/program';
import { configAbove, contextFiles } from '../host/project';
import type { SourceFile } from '../model/document';
import { folderOf, isInside } from '../model/paths';
import { isConfigName } from '../workspace/config';
import { UsageError } from './exit';
import { loadWorkspace, readStandardInput, snapshotOf } from './load';
import type { WorkspaceOptions } from './options';

/** What one argument of `diff` names. */
type Argument = { readonly name: string } & (
  | { readonly type: 'folder' | 'file' | 'revision' }
  | { readonly type: 'stdin'; readonly source: SourceFile }
  | { readonly type: 'saved'; readonly saved: Saved }
);

/** What only an API server writes. */
const FROM_A_CLUSTER = /\b(resourceVersion|managedFields|uid)"?:|^\s*"?kind"?: "?List\b/m;

export async function loadVersions(
  names: readonly [string, string],
  given: WorkspaceOptions,
): Promise<[Version, Version]> {
  if (names.every((name) => name === '-')) throw new UsageError('Only one side can be standard input.');
  const [before, after] = [await classify(names[0]), await classify(names[1])];
  const options = [before, after].reduce(
    (flags, side) => (side.type === 'saved' ? withSavedFlags(flags, side.saved) : flags),
    given,
  );
  try {
    return [await load(before, after, options), await load(after, before, options)];
  } catch (error) {
    throw error instanceof ProgramFailure ? new UsageError(error.message) : error;
  }
}

/** A path wins over a revision of the same name. */
async function classify(name: string): Promise<Argument> {
  const type = name === '-' ? 'stdin' : typeOfPath(name);
  if (type === 'folder' || type === 'revision') return { name, type };
  const source = type === 'stdin' ? await readStandardInput() : readSource(corePath(name));
  const saved = readSaved(source, corePath('.'));
  if (saved) return { name, type: 'saved', saved };
  // A pipe, such as the shell's <(…), can be read only once.
  return type === 'file' ? { name, type } : { name, type: 'stdin', source };
}

function typeOfPath(name: string): 'folder' | 'file' | 'pipe' | 'revision' {
  const stats = statIfAny(name);
  if (!stats) return 'revision';
  return stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'pipe';
}

/** Both sides are judged with the flags that an inventory was saved with, unless others are given. */
function withSavedFlags(flags: WorkspaceOptions, { overrides }: Saved): WorkspaceOptions {
  return {
    ...flags,
    engine: flags.engine ?? overrides.engines,
    kubernetesVersion: flags.kubernetesVersion ?? overrides.kubernetesVersion,
    kyvernoVersion: flags.kyvernoVersion ?? overrides.kyverno?.version,
    catalog: flags.catalog ?? overrides.kyverno?.catalog,
  };
}

async function load(side: Argument, other: Argument, options: WorkspaceOptions): Promise<Version> {
  const here = corePath('.');
  const chosen = options.config === undefined ? undefined : readSource(corePath(options.config));
  const inHand = (sources: readonly SourceFile[], config = chosen): Version['snapshot'] =>
    snapshotOf([...sources, ...(config ? [config] : [])], options, config);
  if (side.type === 'saved') return { snapshot: inHand(side.saved.sources), folder: here, isSaved: true };
  if (side.type === 'revision') {
    const { sources, folder, scope } = await readSide(side, other, options);
    const above = sources
      .filter(({ path }) => isConfigName(path) && isInside(folderOf(path), `${scope}/`))
      .sort((a, b) => b.path.length - a.path.length);
    return { snapshot: inHand(sources, chosen ?? above[0]), folder };
  }
  if (side.type === 'stdin') {
    const config = chosen ?? configAbove(here);
    const snapshot = inHand([side.source, ...(await contextFiles(here, [side.source], { config }))], config);
    return {
      snapshot,
      folder: here,
      isExcerpt:
        other.type === 'saved' ||
        FROM_A_CLUSTER.test(side.source.text) ||
        (other.type !== 'file' && isAdmissionFile(snapshot)),
    };
  }
  const { snapshot } = await loadWorkspace([side.name], options);
  if (side.type === 'file') {
    return {
      snapshot,
      folder: folderOf(corePath(side.name)),
      isExcerpt: other.type === 'saved' || (other.type === 'folder' && isAdmissionFile(snapshot)),
    };
  }
  const folder = corePath(side.name);
  const ignored = other.type === 'revision' ? await trackedButIgnored(folder) : [];
  return { snapshot: snapshot.updated(ignored.flatMap((path) => readSourceIfAny(path) ?? [])), folder };
}

function isAdmissionFile(snapshot: Version['snapshot']): boolean {
  return sortsIn(snapshot).join() === ADMISSION_SORT;
}

/** A revision covers the path that the other side names, or else the working folder. */
async function readSide(
  { name }: Argument,
  other: Argument,
  { render }: WorkspaceOptions,
): Promise<{ sources: SourceFile[]; folder: string; scope: string }> {
  const scope = corePath(other.type === 'folder' || other.type === 'file' ? other.name : '.');
  const folder = other.type === 'file' ? folderOf(scope) : scope;
  const revision = await findRevision(folder, name).catch((error: unknown) => {
    throw error instanceof ProgramFailure
      ? new UsageError(`Cannot read ${name}: no such file or folder, and as a git revision: ${error.message}`)
      : error;
  });
  if (!revision && /\w\.\.\.?\w/.test(name))
    throw new UsageError(
      `${name} is a range. Name each side: carveout diff "$(git merge-base main HEAD)" HEAD`,
    );
  if (!revision)
    throw new UsageError(
      `Cannot read ${name}: no such file, folder or git revision. A shallow clone may need to fetch it first.`,
    );
  if (render)
    throw new UsageError(
      `--render needs files on disk. Check ${name} out with git worktree, and name that folder.`,
    );
  const sources = await readRevision(revision, scope);
  // What the configuration borrows from outside the repository has no history.
  const outside = (await contextFiles(folder, sources)).filter(({ path }) => !isInside(revision.top, path));
  return { sources: [...sources, ...outside], folder, scope };
}
