import { unique, uniqueBy } from '../model/collections';
import type { SourceFile } from '../model/document';
import { folderOf, isInside } from '../model/paths';
import type { Unread } from '../model/unit';
import { isConfigName } from '../workspace/config';
import type { Disk } from '../workspace/disk';
import { TreeDisk } from './disk';
import { workTree, type FileTree } from './file-tree';
import { readSourceIfAny, statIfAny, unreadable, type UnreadableFile } from './files';
import { stagedSubmodules, trackedButIgnored, yamlFilesMatching, type GitEntry, type Revision } from './git';
import { ProgramFailure } from './program';
import { configAbove, contextFiles, readPath } from './project';
import { repositoryAround } from './repository';
import { RevisionTree } from './revision-tree';
import { absentSubmodule, skippedFile } from './skipped';

const GITOPS = `toolkit\\.fluxcd\\.io/|kind: *["']?Application`;

/** What a snapshot is made of. */
export interface WorkspaceFiles {
  /** Those at or below the paths. */
  readonly named: readonly SourceFile[];
  /** The same with those that they depend on. */
  readonly sources: readonly SourceFile[];
  readonly config: SourceFile | undefined;
  readonly disk: Disk;
  readonly skipped: readonly Unread[];
}

export interface FilesToRead {
  readonly paths: readonly string[];
  /** Sources that have no path, such as standard input. */
  readonly given?: readonly SourceFile[];
  /** In place of the nearest one. */
  readonly config?: SourceFile | undefined;
  /** Where to look for a configuration if there are no paths. */
  readonly here: string;
}

/** Asks git what it tracks, where there is a git. Throws `UnreadableFile` for one of the paths themselves. */
export async function readWorkTree(request: FilesToRead): Promise<WorkspaceFiles> {
  const tops = unique(request.paths.flatMap((path) => repositoryAround(path)?.top ?? []));
  const ask = async <T>(question: (top: string) => Promise<T[]>, among: readonly string[]): Promise<T[]> =>
    (await Promise.all(among.map((top) => question(top).catch(unlessGitFails)))).flat();
  const submodules = await ask(
    stagedSubmodules,
    tops.filter((top) => statIfAny(`${top}/.gitmodules`)),
  );
  const absent = submodules.filter(({ path }) => !statIfAny(`${path}/.git`));
  return read(workTree(await ask(trackedButIgnored, tops)), request, absent);
}

/**
 * The manifests of Flux and Argo CD in the repositories of the paths, with the files that they need. Git finds them, so
 * that no other file is read. A `.carveout.yaml` marks the top of a project, and nothing above it counts.
 */
export async function gitOpsFilesAround(
  paths: readonly string[],
  { named, config }: WorkspaceFiles,
): Promise<{ bounds: string[]; sources: SourceFile[] }> {
  const project = config && isConfigName(config.path) ? folderOf(config.path) : undefined;
  const bounds = unique(
    paths.flatMap((path) => {
      const top = repositoryAround(path)?.top;
      if (top === undefined) return [];
      return project !== undefined && isInside(top, project) && isInside(project, `${path}/`) ? project : top;
    }),
  ).filter((bound) => !paths.some((path) => isInside(path, `${bound}/`)));
  const known = new Set(named.map(({ path }) => path));
  const found = await Promise.all(
    bounds.map((bound) => yamlFilesMatching(bound, GITOPS).catch(unlessGitFails)),
  );
  const sources = found.flat().flatMap((path) => (known.has(path) ? [] : (readSourceIfAny(path) ?? [])));
  const [first] = bounds;
  if (first === undefined || sources.length === 0) return { bounds, sources };
  return { bounds, sources: [...sources, ...(await contextFiles(first, sources, { config }))] };
}

/** The same as a git revision has it, where `scope` need not exist. */
export async function readRevision(
  revision: Revision,
  scope: string,
  config?: SourceFile,
  paths: readonly string[] = [scope],
): Promise<WorkspaceFiles> {
  const tree = await RevisionTree.of(revision, scope);
  const here = statIfAny(scope)?.isFile() === true ? folderOf(scope) : scope;
  return read(
    tree,
    { paths: paths.filter((path) => tree.typeOf(path)), config, here },
    tree.unreadSubmodules,
  );
}

async function read(
  tree: FileTree,
  request: FilesToRead,
  submodules: readonly GitEntry[],
): Promise<WorkspaceFiles> {
  const { paths, given = [], here } = request;
  const skipped = submodules
    .filter(({ path }) => paths.some((named) => named === path || isInside(named, path)))
    .map(absentSubmodule);
  const onUnreadable = (problem: UnreadableFile): void => {
    if (paths.includes(problem.path)) throw problem;
    skipped.push(skippedFile(problem, tree));
  };
  const found: SourceFile[][] = [];
  for (const path of paths)
    found.push(
      await readPath(path, { tree, onUnreadable }).catch((error: unknown) =>
        Promise.reject(unreadable(path, error)),
      ),
    );
  const named = uniqueBy([...found.flat(), ...given], ({ path }) => path);
  const folders = [
    ...paths.map((path) => (tree.typeOf(path) === 'folder' ? path : folderOf(path))),
    ...(paths.length === 0 || given.length > 0 ? [here] : []),
  ];
  const config = request.config ?? folders.map((folder) => configAbove(folder, tree)).find(Boolean);
  const context = await contextFiles(config ? folderOf(config.path) : (folders[0] ?? here), named, {
    tree,
    onUnreadable,
    config,
  });
  const sources = [...named, ...context];
  return {
    named,
    sources,
    config,
    disk: TreeDisk.around(
      folders,
      sources.filter(({ path }) => isConfigName(path) || path === config?.path),
      tree,
    ),
    skipped,
  };
}

/** Without git, or in a repository that it refuses, `.gitignore` alone decides. */
function unlessGitFails(error: unknown): [] {
  if (error instanceof ProgramFailure) return [];
  throw error;
}
