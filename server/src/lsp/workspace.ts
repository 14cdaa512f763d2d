import type { SourceFile } from '../model/document';
import { isInside } from '../model/paths';
import { Folder } from './folder';
import { isLabel, pathOf, uriOf } from './uris';

interface OpenDocument {
  /** As the client spells it. */
  readonly uri: string;
  readonly version: number;
  readonly source: SourceFile;
}

/** All folders and open documents, and which folder answers for which file. */
export class Workspace {
  /** By path; the one edited last comes last. */
  readonly documents = new Map<string, OpenDocument>();
  /** The open documents that lie in no folder. */
  readonly loose: Folder;
  private roots: readonly Folder[] = [];

  constructor(private readonly today: () => string) {
    this.loose = new Folder('/', today);
  }

  get folders(): readonly Folder[] {
    return [...this.roots, this.loose];
  }

  /** Returns the folders that are new. */
  setRoots(paths: readonly string[]): Folder[] {
    const before = this.roots;
    this.roots = paths.map(
      (path) => before.find(({ root }) => root === path) ?? new Folder(path, this.today),
    );
    for (const [path, { source }] of this.documents) this.place(path, source);
    return this.roots.filter((folder) => !before.includes(folder));
  }

  /** Folders may nest: each that holds a file reads it. An untitled document joins the first. */
  holdersOf(path: string): readonly Folder[] {
    const holders = isLabel(path)
      ? this.roots.slice(0, 1)
      : this.roots.filter(({ root }) => isInside(root, path));
    return holders.length > 0 ? holders : [this.loose];
  }

  /** The innermost holder, which gives the file's findings. */
  ownerOf(path: string): Folder {
    return this.holdersOf(path).reduce((outer, inner) =>
      inner.root.length > outer.root.length ? inner : outer,
    );
  }

  uriOf(path: string): string | undefined {
    return this.documents.get(path)?.uri ?? uriOf(path);
  }

  edit(uri: string, version: number, text: string): void {
    const source = { path: pathOf(uri), text };
    this.documents.delete(source.path);
    this.documents.set(source.path, { uri, version, source });
    this.place(source.path, source);
  }

  close(uri: string): void {
    this.documents.delete(pathOf(uri));
    this.place(pathOf(uri), undefined);
  }

  private place(path: string, source: SourceFile | undefined): void {
    const holders = this.holdersOf(path);
    for (const folder of this.folders) folder.setOpen(path, holders.includes(folder) ? source : undefined);
  }
}
