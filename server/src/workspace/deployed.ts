import { groupBy, uniqueBy } from '../model/collections';
import type { Doc, SourceFile } from '../model/document';
import type { Node } from '../model/node';
import { baseName } from '../model/paths';
import type { Unread } from '../model/unit';
import { digestOf } from '../sources/digest';
import { chartFoldersOf } from '../sources/helm/chart';
import { objectsOf } from '../sources/objects/roots';
import type { ChartContext } from '../text/read';
import { brokenFile } from './broken';
import type { Contents } from './contents';
import { readFile, type Standing, type WorkspaceFile } from './file';
import { Fixtures } from './fixtures';
import type { Expanded } from './graph/expand';
import { graphOf, type Graph } from './graph/graph';
import { isTemplate } from './graph/starts';
import type { Tree } from './graph/tree';
import { docsOf, isWorthParsing, templateOf, wasParsed } from './parsed';
import { Roles } from './roles';
import type { Surroundings } from './surroundings';

/** One unit of the graph, with what counts of its output. */
export interface DeployedUnit extends Expanded {
  readonly tree: Tree;
  readonly unread: readonly Unread[];
}

/** The graph of a workspace, and what it makes of each file. */
export class Deployed {
  readonly graph: Graph;
  readonly units: readonly DeployedUnit[];
  readonly fixtures: Fixtures;
  private readonly roles: Roles;
  /** The files and the kinds of object that some unit asked for. */
  readonly consulted: { readonly paths: ReadonlySet<string>; readonly kinds: ReadonlySet<string> };
  private readonly docs: ReadonlyMap<string, readonly Doc[]>;
  private readonly roots: ReadonlyMap<string, readonly Node[]>;
  private readonly charts = new Map<string, ChartContext>();
  private readonly chartsByRoot: ReadonlyMap<string, readonly ChartContext[]>;
  private readonly failed: ReadonlyMap<string, readonly DeployedUnit[]>;
  private readonly isSuperseded: (root: Node) => boolean;

  constructor(private readonly surroundings: Surroundings) {
    const { contents, layout } = surroundings;
    const files = contents.paths
      .filter((path) => surroundings.isRead(path) && !layout.isConfig(path) && !isTemplate(contents, path))
      .flatMap((path) => contents.sources.get(path) ?? []);
    const topOf = (path: string): string => surroundings.topOf(path);
    this.fixtures = new Fixtures(contents, files, topOf);
    const real = files.filter(({ path }) => !this.fixtures.peersOf(path));
    this.graph = graphOf({ files: real, topOf, worldOf: (path) => surroundings.worldOf(path) });
    this.roles = new Roles(contents, layout, this.graph, files, this.fixtures, topOf);
    this.units = this.graph.trees.flatMap((tree) => {
      const isSuperseded = supersededIn(tree.units);
      const counts = (root: Node): boolean => !isSuperseded(root) && !surroundings.isSetAside(root.file.path);
      return tree.units.map((unit, index) => ({
        ...unit,
        tree,
        roots: unit.roots.filter(counts),
        unread: [
          ...unit.expansion.unread,
          ...brokenFilesOf(unit, surroundings),
          ...failedRenderOf(unit),
          ...(index === 0 ? tree.cutOff : []),
        ].map((each) => withAwaited(each, unit)),
      }));
    });
    const { units } = this;
    this.consulted = {
      paths: new Set(units.flatMap(({ asked }) => [...asked.paths])),
      kinds: new Set(units.flatMap(({ asked }) => [...asked.kinds])),
    };
    this.docs = groupBy(
      units.flatMap(({ docs }) => docs),
      ({ file }) => file.path,
    );
    this.roots = groupBy(
      units.flatMap(({ roots }) => roots),
      ({ file }) => file.path,
    );
    for (const { expansion } of units.toReversed())
      for (const [path, chart] of expansion.templates) this.charts.set(path, chart);
    this.chartsByRoot = groupBy([...this.charts.values()], ({ root }) => root);
    this.failed = groupBy(
      units.filter(({ expansion }) => expansion.renderFailure !== undefined),
      ({ unit }) => unit.at.file.path,
    );
    this.isSuperseded = supersededIn(units);
  }

  /** The sources that are read, and the other files that objects come from. */
  readFiles(): Map<string, WorkspaceFile> {
    const { contents } = this.surroundings;
    const files = new Map<string, WorkspaceFile>();
    for (const [path, source] of contents.sources)
      if (this.surroundings.isRead(path)) files.set(path, this.read(source));
    for (const [path, [root]] of this.roots)
      if (root && !files.has(path)) files.set(path, this.read(root.file));
    return files;
  }

  read(source: SourceFile): WorkspaceFile {
    return readFile(source, this.standingOf(source));
  }

  chartOf(path: string): ChartContext | undefined {
    const [root] = chartFoldersOf(path);
    return (
      this.charts.get(path) ??
      (root === undefined ? undefined : this.chartsByRoot.get(root)?.[0]) ??
      chartNotInstalled(this.surroundings.contents, path)
    );
  }

  private standingOf(source: SourceFile): Standing {
    const { path } = source;
    const role = this.roles.roleOf(source);
    const chart = this.chartOf(path);
    const isTaken = this.graph.claims.has(path) && !describesUnit(path);
    const failures = (this.failed.get(path) ?? []).map(({ unit, expansion }) => ({
      at: unit.at,
      message: expansion.renderFailure ?? '',
    }));
    const roots = this.roots.get(path) ?? [];
    return {
      role,
      isTestData: this.fixtures.isTestData(path) && !this.graph.claims.has(path) && role !== 'config',
      chart,
      missingEntry: role === 'unlisted' ? this.roles.missingEntryOf(source) : undefined,
      renderFailures: uniqueBy(failures, ({ at, message }) => `${at.span().start} ${message}`),
      isTaken: isTaken || chart !== undefined,
      deployed: { docs: this.docs.get(path) ?? [], roots },
      lendsPolicies: this.surroundings.layout.borrowersOf(path).length > 0,
      isSuperseded: this.isSuperseded,
    };
  }
}

/** These tell which engine a repository runs, so they count as they are written. */
function describesUnit(path: string): boolean {
  return /^(Chart\.yaml|zarf\.yaml|uds-bundle\.yaml)$/.test(baseName(path));
}

/** Policies and exceptions in values, where what the chart prints of them is there too. */
function supersededIn(units: readonly Expanded[]): (root: Node) => boolean {
  const placeOf = (node: Node): string => `${node.file.path}:${node.span().start}`;
  const places = new Set(units.flatMap(({ expansion }) => expansion.superseded).map(placeOf));
  const paths = new Set(units.flatMap(({ expansion }) => expansion.superseded).map(({ file }) => file.path));
  const printed = new Set(units.flatMap(({ docs }) => (places.size > 0 ? docs.flatMap(objectsOf) : [])));
  return (root) => paths.has(root.file.path) && !printed.has(root) && places.has(placeOf(root));
}

/** A subchart that is switched off, say. Its templates are still checked by their text. */
function chartNotInstalled(contents: Contents, path: string): ChartContext | undefined {
  const root = chartFoldersOf(path).find((folder) => contents.sources.has(`${folder}/Chart.yaml`));
  if (root === undefined) return undefined;
  const [chart, values] = ['Chart.yaml', 'values.yaml'].map((name) => {
    const file = contents.file(`${root}/${name}`);
    return file && docsOf(file)[0]?.value;
  });
  return { root, chart: chart ?? {}, values, release: {} };
}

/** Kustomize and the others refuse a broken file, so what was made of its readable part may be wrong. */
function brokenFilesOf({ unit, expansion }: Expanded, surroundings: Surroundings): Unread[] {
  const { contents } = surroundings;
  const broken = [...expansion.claims].flatMap((path) => {
    const file = contents.disk.isOwn(path) && /\.(ya?ml|json)$/.test(path) ? contents.file(path) : undefined;
    const chart = expansion.templates.get(path);
    if (!file || surroundings.isSetAside(path) || (chart ? expansion.isRendered : isTemplate(contents, path)))
      return [];
    if (chart && !isWorthParsing(file)) return [];
    const docs = chart ? templateOf(file, chart).docs : wasParsed(file) ? docsOf(file) : [];
    return brokenFile(file, docs, baseName(path), !chart).map((unread): Unread =>
      chart ? { ...unread, cause: 'template' } : unread,
    );
  });
  return broken.map((unread) => ({ ...unread, unit, namespace: unit.namespace }));
}

function withAwaited(unread: Unread, { expansion: { renderAwaits } }: Expanded): Unread {
  return renderAwaits && unread.cause === 'template' ? { ...unread, awaits: renderAwaits } : unread;
}

function failedRenderOf({ unit, expansion, asked }: Expanded): Unread[] {
  if (expansion.renderFailure === undefined) return [];
  const reason = `was not rendered: ${expansion.renderFailure.replace(/\.$/, '')}`;
  const digest = digestOf(...asked.jobs.map((job) => job.digest));
  return [{ name: unit.title, at: unit.at, reason, cause: 'local', digest, unit, namespace: unit.namespace }];
}
