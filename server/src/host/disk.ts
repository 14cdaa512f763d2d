import type { SourceFile } from '../model/document';
import { atFirstUse } from '../model/memo';
import { folderOf, isInside } from '../model/paths';
import { remoteKey, type Remote } from '../model/remote';
import type { Repository } from '../sources/source';
import { pathsNamedBy } from '../workspace/config';
import type { Disk } from '../workspace/disk';
import { BadArchive, readChartArchive, Unpacked } from './archive';
import { workTree, type FileTree } from './file-tree';
import { sourceFrom, unreadable } from './files';
import { cacheFolder, pulledFolder } from './pull/cache';
import { repositoryAround } from './repository';
import { filesIn } from './walk';

const PACKED_SUBCHART = /\/charts\/[^/]+\.tgz$/;

/** The files of a packed chart, or why it cannot be unpacked. */
type Archive = ReadonlyMap<string, Uint8Array> | string;

/** Reads what manifests name, once. A packed chart counts as a folder. */
export class TreeDisk implements Disk {
  private readonly files = new Map<string, SourceFile | string | undefined>();
  private readonly archives = new Map<string, Archive>();
  /** By the path of the outermost archive. */
  private readonly unpacked = new Map<string, Unpacked>();
  private readonly listings = new Map<string, readonly string[]>();
  private readonly folders = new Map<string, boolean>();
  private readonly pulls = new Map<string, string | undefined>();
  private readonly repositories = new Map<string, Repository | undefined>();
  private readonly cache = atFirstUse(cacheFolder);
  private readonly saved = workTree();
  private realReach: readonly string[] | undefined;

  constructor(
    private readonly tree: FileTree,
    /** A manifest may name nothing outside these. Undefined where there is no repository to bound it. */
    private readonly reach: readonly string[] | undefined,
  ) {}

  /** For a workspace of these folders, with these configurations. */
  static around(folders: readonly string[], configs: readonly SourceFile[], tree = workTree()): TreeDisk {
    const tops = folders.map((folder) => repositoryAround(folder)?.top);
    if (!tops.every((top) => top !== undefined)) return new TreeDisk(tree, undefined);
    const named = configs
      .map((source) => pathsNamedBy(source, []))
      .flatMap(({ policies, charts, valuesFiles }) => [...policies, ...charts, ...valuesFiles.flat()]);
    return new TreeDisk(tree, [...tops, ...named]);
  }

  /** After these paths have changed, or a pull. Every other file stays the same object. */
  refreshed(paths: readonly string[]): TreeDisk {
    const next = new TreeDisk(this.tree, this.reach);
    const isStale = (path: string): boolean => paths.some((each) => each === path || isInside(each, path));
    for (const [path, file] of this.files) if (!isStale(path)) next.files.set(path, file);
    for (const [path, archive] of this.archives) if (!isStale(path)) next.archives.set(path, archive);
    for (const [folder, repository] of this.repositories) next.repositories.set(folder, repository);
    return next;
  }

  /** Whether a change at this path may change an answer that was given. */
  hasLookedAt(path: string): boolean {
    const listed = [...this.listings.keys()].map((key) => key.slice(key.indexOf(' ') + 1));
    return this.files.has(path) || this.folders.has(path) || listed.some((folder) => isInside(folder, path));
  }

  read(path: string): SourceFile | string | undefined {
    return remembered(this.files, path, () => {
      try {
        const packed = this.packedAt(path);
        if (packed !== undefined) return typeof packed === 'string' ? packed : sourceFrom(path, packed);
        const tree = this.treeOf(path);
        if (tree.typeOf(path) !== 'file') return undefined;
        return this.isInReach(path) ? tree.read(path) : 'it lies outside the repository';
      } catch (error) {
        return unreadable(path, error).why;
      }
    });
  }

  list(folder: string): readonly string[] {
    return remembered(this.listings, `held ${folder}`, () =>
      this.filesBelow(folder, this.isOwn(folder) ? this.tree.ignoresBelow(folder) : () => false),
    );
  }

  listChart(folder: string): readonly string[] {
    const unpacked = (path: string): string[] => {
      const archive = this.archiveAt(path);
      const names = typeof archive === 'string' ? ['Chart.yaml'] : [...archive.keys()];
      return names.map((name) => `${path}/${name}`).flatMap(opened);
    };
    const opened = (path: string): string[] => (PACKED_SUBCHART.test(path) ? unpacked(path) : [path]);
    return remembered(this.listings, `chart ${folder}`, () =>
      this.isArchive(folder) ? unpacked(folder) : this.filesBelow(folder, () => false).flatMap(opened),
    );
  }

  isFolder(path: string): boolean {
    return remembered(
      this.folders,
      path,
      () => this.treeOf(path).typeOf(path) === 'folder' && this.isInReach(path),
    );
  }

  isOwn(path: string): boolean {
    return !isInside(this.cache(), path) && !path.includes('.tgz/');
  }

  pulled(remote: Remote): string | undefined {
    return remembered(this.pulls, remoteKey(remote), () => pulledFolder(remote));
  }

  repositoryOf(folder: string): Repository | undefined {
    return remembered(this.repositories, folder, () => {
      const isTop = folder === '' || this.saved.typeOf(`${folder}/.git`) !== undefined;
      return isTop ? repositoryAround(folder) : this.repositoryOf(folderOf(folder));
    });
  }

  private treeOf(path: string): FileTree {
    return isInside(this.cache(), path) ? this.saved : this.tree;
  }

  private filesBelow(folder: string, ignores: (path: string) => boolean): string[] {
    if (!this.isFolder(folder)) return [];
    return [...filesIn(this.treeOf(folder), folder, { isWanted: () => true, ignores, repeats: true })];
  }

  private isInReach(path: string): boolean {
    const real = this.treeOf(path).realPath(path);
    const isWithin = (folder: string): boolean => folder === real || isInside(folder, real);
    const resolved = (folder: string): string =>
      this.saved.typeOf(folder) ? this.saved.realPath(folder) : folder;
    if (isInside(this.cache(), path)) return isWithin(resolved(this.cache()));
    this.realReach ??= this.reach?.flatMap((folder) => [folder, resolved(folder)]);
    return this.realReach?.some(isWithin) ?? true;
  }

  private isArchive(path: string): boolean {
    return (
      path.endsWith('.tgz') &&
      (this.packedAt(path) !== undefined || this.treeOf(path).typeOf(path) === 'file')
    );
  }

  private packedAt(path: string): Uint8Array | string | undefined {
    const end = path.lastIndexOf('.tgz/') + '.tgz'.length;
    if (end < '.tgz'.length || !this.isArchive(path.slice(0, end))) return undefined;
    const archive = this.archiveAt(path.slice(0, end));
    return typeof archive === 'string' ? archive : archive.get(path.slice(end + 1));
  }

  private archiveAt(path: string): Archive {
    return remembered(this.archives, path, () => {
      try {
        const bytes =
          this.packedAt(path) ??
          (this.isInReach(path) ? this.treeOf(path).bytes(path) : 'it lies outside the repository');
        const unpacked = remembered(this.unpacked, path.replace(/(?<=\.tgz)\/.*/s, ''), () => new Unpacked());
        return typeof bytes === 'string' ? bytes : readChartArchive(bytes, unpacked);
      } catch (error) {
        return error instanceof BadArchive ? error.message : unreadable(path, error).why;
      }
    });
  }
}

function remembered<T>(answers: Map<string, T>, key: string, answer: () => T): T {
  if (!answers.has(key)) answers.set(key, answer());
  return answers.get(key) as T;
}
