import type { SourceFile } from '../model/document';
import { perObject } from '../model/memo';
import type { Node } from '../model/node';
import { foldersAbove } from '../model/paths';
import { isOwnedByEngine } from '../plugin/engines';
import { fixturesOf, isInToolFolder, isTest, testsAround } from '../sources/files/fixtures';
import { objectsOf } from '../sources/objects/roots';
import type { Contents } from './contents';
import { docsOf, isWorthParsing } from './parsed';

export const testsIn = perObject((source: SourceFile): readonly Node[] =>
  /\b(cli|chainsaw)\.kyverno\.io\//.test(source.text) || /\/kyverno-test\.ya?ml$/.test(source.path)
    ? docsOf(source).flatMap(objectsOf).filter(isTest)
    : [],
);

/** The files that are there for a Kyverno or Chainsaw test. One that a unit deploys is real all the same. */
export class Fixtures {
  /** For each fixture, the files that its tests name. */
  private readonly peers = new Map<string, string[]>();
  private readonly named = new Set<string>();
  private readonly testFolders: ReadonlySet<string>;

  constructor(contents: Contents, files: readonly SourceFile[], topOf: (path: string) => string) {
    for (const test of files.flatMap(testsIn)) {
      const fixtures = fixturesOf(test, (folder) => contents.sourcesIn(folder), topOf(test.file.path));
      const paths = fixtures.map(({ path }) => path);
      for (const { path, mayBeReal } of fixtures) {
        const source = contents.sources.get(path);
        this.named.add(path);
        if (source && !(mayBeReal && holdsPolicy(source)))
          this.peers.set(path, [...(this.peers.get(path) ?? []), ...paths]);
      }
    }
    for (const { path } of files)
      if (!this.peers.has(path) && isInToolFolder(path, topOf(path))) this.peers.set(path, []);
    this.testFolders = new Set(files.flatMap(({ path }) => testsAround(path, topOf(path)) ?? []));
  }

  /** Undefined for a file that is no fixture. */
  peersOf(path: string): readonly string[] | undefined {
    return this.peers.get(path);
  }

  /** A fixture, or a file in a folder of tests. Names alone tell the latter, so it still counts in verdicts and diffs. */
  isTestData(path: string): boolean {
    return (
      this.peers.has(path) ||
      (this.testFolders.size > 0 && foldersAbove(path).some((folder) => this.testFolders.has(folder)))
    );
  }

  isNamedByTest(path: string): boolean {
    return this.named.has(path);
  }
}

function holdsPolicy(source: SourceFile): boolean {
  return isWorthParsing(source) && docsOf(source).flatMap(objectsOf).some(isOwnedByEngine);
}
