import { isOwnedByEngine } from '../plugin/engines';
import { Cluster } from '../model/cluster';
import { unique, uniqueBy } from '../model/collections';
import type { SourceFile } from '../model/document';
import type { Node } from '../model/node';
import type { Unread } from '../model/unit';
import { objectsOf, rootsOf } from '../sources/objects/roots';
import type { RenderJob } from '../sources/source';
import type { ChartContext } from '../text/read';
import { afterEdit, deploymentsOf, type Deployment } from './clusters';
import type { Config } from './config';
import { Contents } from './contents';
import { Deployed, type DeployedUnit } from './deployed';
import { NO_DISK, type Disk } from './disk';
import { type WorkspaceFile } from './file';
import { testsIn } from './fixtures';
import { Focus, type NamedFiles } from './focus';
import { startsIn } from './graph/starts';
import { Layout, type LayoutOptions } from './layout';
import { docsOf, parseEdit } from './parsed';
import { partsOf } from './parts';
import { settingsFrom, type SettingsLayer } from './settings';
import { Surroundings, type Renders } from './surroundings';
import { joinedIn, type Live } from '../model/live';
import { withSnapshots } from './live';

/** What a command line or the editor's settings say. It wins over `.carveout.yaml`. */
export type Overrides = SettingsLayer & Partial<Pick<Config, 'rules'>>;

interface SnapshotOptions extends LayoutOptions {
  readonly today: string;
  readonly overrides?: Overrides;
  /** Where the files are that the sources name. Without it, there are none but the sources. */
  readonly disk?: Disk | undefined;
  /** What was met on the way to the sources, and could not be read. */
  readonly skipped?: readonly Unread[] | undefined;
  /** A snapshot of the running cluster, in place of those that the configuration names. */
  readonly live?: SourceFile | 'none' | undefined;
  /** Without it, everything is asked about. */
  readonly focus?: NamedFiles | undefined;
}

/** Past this, sorting all files again is quicker than fixing the clusters file by file. */
const FEW_FILES = 8;

interface Reading {
  readonly deployed: Deployed;
  readonly files: ReadonlyMap<string, WorkspaceFile>;
  deployments?: readonly Deployment[] | undefined;
}

/** The workspace at one moment. It never changes; an edit makes a new one that shares the rest. */
export class Snapshot {
  private readonly surroundings: Surroundings;
  private focused: Focus | undefined;
  private joined: readonly Deployment[] | undefined;

  private constructor(
    private readonly contents: Contents,
    readonly layout: Layout,
    readonly renders: Renders | undefined,
    readonly options: SnapshotOptions,
    private reading?: Reading,
  ) {
    const { root, overrides } = options;
    this.surroundings = new Surroundings(contents, layout, renders, root, overrides?.kubernetesVersion);
  }

  static of(sources: readonly SourceFile[], options: SnapshotOptions): Snapshot {
    const byPath = new Map(sources.map((source) => [source.path, source]));
    const contents = new Contents(byPath, options.disk ?? NO_DISK);
    return new Snapshot(contents, new Layout(byPath, options), undefined, options);
  }

  get sources(): ReadonlyMap<string, SourceFile> {
    return this.contents.sources;
  }

  /** The sources that the configuration does not exclude, and the other files that objects come from. */
  get files(): ReadonlyMap<string, WorkspaceFile> {
    return this.read().files;
  }

  /** Each stands after the one that deploys it. */
  get units(): readonly DeployedUnit[] {
    return this.read().deployed.units;
  }

  /** Those that the named files declare or are deployed by. */
  get askedUnits(): readonly DeployedUnit[] {
    return this.focus?.units ?? this.units;
  }

  /** Those that hold something that is asked about. */
  get askedClusters(): readonly Cluster[] {
    if (!this.focus) return this.clusters;
    const asked = new Set(this.askedUnits);
    const found = this.deployments.filter(
      ({ cluster, units }) =>
        units.some((unit) => asked.has(unit)) ||
        cluster.roots.some((root) => !root.doc.unit && this.isAskedAbout(root)),
    );
    return found.length > 0 ? found.map(({ cluster }) => cluster) : this.clusters;
  }

  /** False for an object that is only read as the surroundings of the named files. */
  isAskedAbout(node: Node): boolean {
    return this.focus?.has(node) ?? true;
  }

  /** The same for a file. */
  isReached(path: string): boolean {
    return this.options.focus?.reached.has(path) ?? true;
  }

  private get focus(): Focus | undefined {
    const { focus } = this.options;
    return focus && (this.focused ??= new Focus(focus, this.units));
  }

  /** What is deployed, is asked about and was not read. */
  get unread(): readonly Unread[] {
    const all = unique(this.clusters.flatMap(({ unread }) => unread));
    if (!this.focus) return all;
    const asked = new Set(this.askedUnits.flatMap(({ unread }) => unread));
    return all.filter((each) => asked.has(each) || (!each.unit && this.isReached(each.at.file.path)));
  }

  /** The runs of Helm and Kustomize that the units ask for. Their output may lead to more. */
  get renderJobs(): readonly RenderJob[] {
    return uniqueBy(
      this.units.flatMap(({ asked }) => asked.jobs),
      ({ digest }) => digest,
    );
  }

  get clusters(): readonly Cluster[] {
    return this.deployments.map(({ cluster }) => cluster);
  }

  get deployments(): readonly Deployment[] {
    const { live } = this.options;
    return (this.joined ??=
      live === 'none' ? this.ofFiles() : withSnapshots(this.ofFiles(), this.contents, live));
  }

  /** The snapshots of running clusters that are in use. */
  get lives(): readonly Live[] {
    return unique(this.clusters.flatMap((cluster) => joinedIn(cluster)?.live ?? []));
  }

  /** With no snapshot of a running cluster. */
  filesOnly(): Snapshot {
    if (this.deployments === this.ofFiles()) return this;
    return new Snapshot(
      this.contents,
      this.layout,
      this.renders,
      { ...this.options, live: 'none' },
      this.reading,
    );
  }

  private ofFiles(): readonly Deployment[] {
    const reading = this.read();
    if (reading.deployments) return reading.deployments;
    const { root, today, overrides } = this.options;
    const files = [...reading.files.values()];
    // A result must not depend on the order in which files arrived, except where `kyverno apply`'s does.
    if (!overrides?.asWritten) files.sort((a, b) => (a.source.path < b.source.path ? -1 : 1));
    const skipped = (this.options.skipped ?? []).filter(({ at }) => this.surroundings.isRead(at.file.path));
    const parts = partsOf(files, reading.deployed.units, skipped, (path) => this.surroundings.topOf(path));
    return (reading.deployments = deploymentsOf(parts, this.layout, root, (...layers) =>
      settingsFrom(today, ...layers, overrides),
    ));
  }

  /** With these files added or replaced, and those paths gone. */
  updated(changed: readonly SourceFile[], removed: readonly string[] = []): Snapshot {
    return this.next(changed, removed, false);
  }

  /** The same for an editor, which has no more use for this snapshot: the new one takes over its parts. */
  supersededBy(changed: readonly SourceFile[], removed: readonly string[] = []): Snapshot {
    return this.next(changed, removed, true);
  }

  /** With what Helm and Kustomize printed. With undefined, charts and overlays are read as text. */
  withRenders(renders: Renders | undefined): Snapshot {
    return renders === this.renders ? this : new Snapshot(this.contents, this.layout, renders, this.options);
  }

  /** With these files read, whatever the configuration says. */
  keeping(isKept: (path: string) => boolean): Snapshot {
    const options = { ...this.options, isKept };
    return new Snapshot(this.contents, new Layout(this.sources, options), this.renders, options);
  }

  withDisk(disk: Disk): Snapshot {
    return new Snapshot(this.contents.withDisk(disk), this.layout, this.renders, { ...this.options, disk });
  }

  /** The clusters that a file is checked in: at least one for every file in `files`. */
  clustersOf(path: string): readonly Cluster[] {
    const clusters = this.deployments.flatMap(({ cluster, evaluates }) =>
      evaluates.has(path) ? [cluster] : [],
    );
    const tested =
      this.files.get(path)?.role === 'fixture' ? this.read().deployed.fixtures.peersOf(path) : undefined;
    if (!tested || !clusters[0]) return clusters;
    // A fixture's names refer to the policies of its own test.
    const roots = unique(tested)
      .flatMap((each) => this.files.get(each)?.docs ?? [])
      .flatMap(rootsOf)
      .filter((root) => isOwnedByEngine(root) && root.file.path !== path);
    return [new Cluster(clusters[0].name, roots, clusters[0].settings)];
  }

  /** The configuration that governs a file, with the overriding severities. */
  configOf(path: string): Config {
    const config = this.layout.configOf(path);
    return { ...config, rules: { ...config.rules, ...this.options.overrides?.rules } };
  }

  /** The chart that a file is a template of, or would be if it were there. */
  chartOf(path: string): ChartContext | undefined {
    return this.read().deployed.chartOf(path);
  }

  /** Whether a unit read this file, or looked for it. */
  consults(path: string): boolean {
    return this.read().deployed.consulted.paths.has(path);
  }

  private read(): Reading {
    if (this.reading) return this.reading;
    const deployed = new Deployed(this.surroundings);
    return (this.reading = { deployed, files: deployed.readFiles() });
  }

  private next(changed: readonly SourceFile[], removed: readonly string[], handOver: boolean): Snapshot {
    const { renders, options } = this;
    const earlier = changed.map(({ path }) => this.sources.get(path));
    const wasLoose = earlier.every((source) => source && this.standsAlone(source));
    for (const [index, source] of changed.entries()) {
      const before = earlier[index];
      if (before) parseEdit(before, source, handOver);
    }
    const contents = this.contents.updated(changed, removed, handOver);
    if ([...removed, ...changed.map(({ path }) => path)].some((path) => this.layout.dependsOn(path)))
      return new Snapshot(contents, new Layout(contents.sources, options), renders, options);
    const isSimple = removed.length === 0 && wasLoose && changed.every((source) => this.standsAlone(source));
    return new Snapshot(
      contents,
      this.layout,
      renders,
      options,
      isSimple ? this.patched(changed, handOver) : undefined,
    );
  }

  /** Whether the graph is the same whatever this file holds. */
  private standsAlone(source: SourceFile): boolean {
    if (!this.reading) return false;
    const { paths, kinds } = this.reading.deployed.consulted;
    const isAskedFor = (): boolean =>
      docsOf(source)
        .flatMap(objectsOf)
        .some((object) => kinds.has(object.at('kind').string ?? ''));
    return (
      !paths.has(source.path) &&
      !/\/(kustomization\.ya?ml|Kustomization|values\.yaml)$/.test(source.path) &&
      startsIn(source).length + testsIn(source).length === 0 &&
      !this.reading.deployed.fixtures.isNamedByTest(source.path) &&
      !(kinds.size > 0 && isAskedFor())
    );
  }

  private patched(changed: readonly SourceFile[], handOver: boolean): Reading | undefined {
    if (!this.reading) return undefined;
    const { deployed } = this.reading;
    const files = handOver ? (this.reading.files as Map<string, WorkspaceFile>) : new Map(this.reading.files);
    let deployments = changed.length <= FEW_FILES ? this.reading.deployments : undefined;
    for (const source of changed) {
      const before = files.get(source.path);
      if (!before) continue;
      const after = deployed.read(source);
      files.set(source.path, after);
      deployments = deployments && afterEdit(deployments, before, after);
    }
    return { deployed, files, deployments };
  }
}
