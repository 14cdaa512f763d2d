import { TreeDisk } from '../host/disk';
import { sameItems } from '../model/collections';
import type { SourceFile } from '../model/document';
import type { Finding } from '../model/finding';
import { checkFile } from '../rules/run';
import { Snapshot } from '../workspace/snapshot';
import type { Renders } from '../workspace/surroundings';
import { quickFindings, type Checked } from './quick-findings';
import type { EditorSettings } from './settings';

/** One workspace folder: its saved files, the open documents that hide them, and their snapshot. */
export class Folder {
  readonly saved = new Map<string, SourceFile>();
  private readonly open = new Map<string, SourceFile>();
  /** The sources in `current`, and the paths at which it may be out of date. */
  private readonly applied = new Map<string, SourceFile>();
  private readonly touched = new Set<string>();
  private readonly findings = new Map<string, readonly Finding[]>();
  private readonly lastChecked = new Map<string, Checked>();
  private current: Snapshot | undefined;
  /** No program runs until the client has said whether it may. */
  settings: EditorSettings = { overrides: {}, render: false };
  renders: Renders | undefined;
  /** The files that manifests name and the walk does not read. */
  disk: TreeDisk;

  constructor(
    readonly root: string,
    private readonly today: () => string,
  ) {
    this.disk = TreeDisk.around([root], []);
  }

  /** Changes are applied only here, so that a burst of them costs one update. */
  snapshot(): Snapshot {
    const today = this.today();
    const { changed, removed } = this.takeChanges();
    const last = this.current;
    if (last?.options.today !== today) {
      this.current = Snapshot.of([...this.applied.values()], {
        root: this.root,
        today,
        overrides: this.settings.overrides,
        disk: this.disk,
      });
    } else {
      this.current = changed.length + removed.length > 0 ? last.supersededBy(changed, removed) : last;
    }
    if (this.current.options.disk !== this.disk) this.current = this.current.withDisk(this.disk);
    this.current = this.current.withRenders(this.renders);
    if (this.findings.size > 0 && !(last && evaluatesAlike(last, this.current))) this.findings.clear();
    for (const path of [...removed, ...changed.map((source) => source.path)]) this.findings.delete(path);
    return this.current;
  }

  findingsOf(path: string): readonly Finding[] {
    const snapshot = this.snapshot();
    const findings = this.findings.get(path) ?? checkFile(snapshot, path).findings;
    this.findings.set(path, findings);
    return this.noted(path, findings);
  }

  /** The same, or where that would slow typing down, a first answer that `findingsOf` must follow. */
  findingsWhileTyping(path: string): readonly Finding[] {
    const snapshot = this.snapshot();
    const [file, last] = [snapshot.files.get(path), this.lastChecked.get(path)];
    const quick = file && last && last.file !== file ? quickFindings(snapshot, file, last) : undefined;
    return quick ? this.noted(path, quick) : this.findingsOf(path);
  }

  private noted(path: string, findings: readonly Finding[]): readonly Finding[] {
    const file = this.open.has(path) ? this.current?.files.get(path) : undefined;
    if (file) this.lastChecked.set(path, { file, findings });
    else this.lastChecked.delete(path);
    return findings;
  }

  configure(settings: EditorSettings): void {
    if (JSON.stringify(settings.overrides) !== JSON.stringify(this.settings.overrides))
      this.current = undefined;
    this.settings = settings;
  }

  /** Without a source, the file is gone. */
  setSaved(path: string, source: SourceFile | undefined): void {
    this.set(this.saved, path, source);
  }

  /** Without a source, the document is closed. */
  setOpen(path: string, source: SourceFile | undefined): void {
    this.set(this.open, path, source);
  }

  private set(sources: Map<string, SourceFile>, path: string, source: SourceFile | undefined): void {
    if (source) sources.set(path, source);
    else sources.delete(path);
    this.touched.add(path);
  }

  private takeChanges(): { changed: SourceFile[]; removed: string[] } {
    const changed: SourceFile[] = [];
    const removed: string[] = [];
    for (const path of this.touched) {
      const source = this.open.get(path) ?? this.saved.get(path);
      if (source?.text === this.applied.get(path)?.text) continue;
      if (source) {
        this.applied.set(path, source);
        changed.push(source);
      } else {
        this.applied.delete(path);
        removed.push(path);
      }
    }
    this.touched.clear();
    return { changed, removed };
  }
}

/** Whether a file that is the same in both has the same findings, as after an edit to unrelated JSON. */
function evaluatesAlike(before: Snapshot, after: Snapshot): boolean {
  if (before === after) return true;
  if (before.layout !== after.layout) return false;
  return sameItems(before.clusters, after.clusters);
}
