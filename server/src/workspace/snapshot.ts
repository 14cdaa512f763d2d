import { Cluster } from '../model/cluster';
import type { SourceFile } from '../model/document';
import { Node } from '../model/node';
import { defaultSettings, type Settings } from '../model/settings';
import { readDocs } from '../text/read';
import type { Config } from './config';
import type { WorkspaceFile } from './file';

/** What a command line or the editor's settings say. It wins over `.carveout.yaml`. */
export type Overrides = Partial<Omit<Settings, 'kyverno' | 'uds' | 'annotations'>> & {
  readonly [Section in 'kyverno' | 'uds' | 'annotations']?: Partial<Settings[Section]>;
} & Partial<Config>;

export interface SnapshotOptions {
  /** The folder that globs start from when no `.carveout.yaml` is among the files. */
  readonly root: string;
  readonly today: string;
  readonly overrides?: Overrides;
}

/** The workspace at one moment. It never changes; an edit makes a new one that shares the rest. */
export class Snapshot {
  readonly files: ReadonlyMap<string, WorkspaceFile>;
  readonly clusters: readonly Cluster[];
  readonly config: Config;

  private constructor(
    private readonly sources: readonly SourceFile[],
    readonly options: SnapshotOptions,
  ) {
    const files = sources.map((source): WorkspaceFile => {
      const docs = readDocs(source);
      const roots = docs.map((doc) => Node.root(doc));
      return { source, docs, roots, writtenRoots: roots };
    });
    const base = defaultSettings(options.today);
    const { overrides } = options;
    const settings = {
      ...base,
      ...overrides,
      kyverno: { ...base.kyverno, ...overrides?.kyverno },
      uds: { ...base.uds, ...overrides?.uds },
      annotations: { ...base.annotations, ...overrides?.annotations },
    };
    this.files = new Map(files.map((file) => [file.source.path, file]));
    this.clusters = [
      new Cluster(
        'default',
        files.flatMap((file) => file.roots),
        settings,
      ),
    ];
    this.config = { rules: overrides?.rules ?? {} };
  }

  /** `sources` include `.carveout.yaml`, `Chart.yaml` and values files, where there are any. */
  static of(sources: readonly SourceFile[], options: SnapshotOptions): Snapshot {
    return new Snapshot(sources, options);
  }

  /** With these files added or replaced, and those paths gone. */
  updated(changed: readonly SourceFile[], removed: readonly string[] = []): Snapshot {
    const gone = new Set([...removed, ...changed.map(({ path }) => path)]);
    return new Snapshot([...this.sources.filter(({ path }) => !gone.has(path)), ...changed], this.options);
  }

  /** The clusters that a file is deployed to: at least one for every file in `files`. */
  clustersOf(path: string): readonly Cluster[] {
    return this.files.has(path) ? this.clusters : [];
  }
}
