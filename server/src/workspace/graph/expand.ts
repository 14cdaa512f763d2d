import { groupBy, sameItems, unique } from '../../model/collections';
import type { Doc, SourceFile } from '../../model/document';
import type { Node } from '../../model/node';
import type { Remote } from '../../model/remote';
import { display, type Text } from '../../model/unknown';
import { sameValue } from '../../model/value';
import { readDeployers } from '../../sources';
import { DeployedDoc } from '../../sources/objects/deployed-doc';
import { enabledRootsOf, objectsOf } from '../../sources/objects/roots';
import { Expansion } from '../../sources/source';
import type { BuiltObject, Deployer, HelmSettings, Inputs } from '../../sources/source';
import type { RenderJob, RenderResult, Repository } from '../../sources/source';
import type { ChartContext, TemplateReading } from '../../text/read';
import type { Disk } from '../disk';
import { docsOf, templateOf } from '../parsed';

/** A unit is expanded in each pass over the graph, and with and without rendering. */
const MOST_REMEMBERED = 4;

/** What answers a unit's questions. */
export interface World extends Omit<Inputs, 'docs' | 'template'> {
  readonly disk: Disk;
}

/** What one unit deploys. */
export interface Expanded {
  readonly unit: Deployer;
  readonly expansion: Expansion;
  readonly docs: readonly DeployedDoc[];
  /** Its objects, and the policies and exceptions in their values. */
  readonly roots: readonly Node[];
  readonly children: readonly Deployer[];
  readonly asked: RecordedInputs;
}

const remembered = new WeakMap<Deployer, Expanded[]>();

/** Gives an earlier result wherever the unit's questions still get the same answers. */
export function expand(unit: Deployer, world: World): Expanded {
  const earlier = remembered.get(unit) ?? [];
  const result = earlier.find((each) => holdsIn(each, world)) ?? expandAnew(unit, world, earlier);
  if (earlier[0] !== result)
    remembered.set(unit, [result, ...earlier.filter((each) => each !== result)].slice(0, MOST_REMEMBERED));
  return result;
}

function holdsIn({ asked, expansion }: Expanded, world: World): boolean {
  // These ask their questions late, and another disk may answer them otherwise.
  if (!asked.isOn(world.disk)) for (const input of expansion.hiddenInputs) input();
  return asked.holdIn(world);
}

function expandAnew(unit: Deployer, world: World, earlier: readonly Expanded[]): Expanded {
  const asked = new RecordedInputs(world);
  const expansion = new Expansion(unit, asked);
  // An unchanged object keeps its document, and with it all that was read from it and the units that it starts.
  const reusable = groupBy(unique(earlier.flatMap(({ docs }) => docs)), ({ built }) => built.from.doc);
  const docs = unit.expand(expansion).map((built) => {
    const alike: DeployedDoc[] = reusable.get(built.from.doc) ?? [];
    const index = alike.findIndex((doc) => isSameObject(doc.built, built));
    return (index < 0 ? undefined : alike.splice(index, 1)[0]) ?? new DeployedDoc(built, unit);
  });
  const objects = docs.filter(({ built }) => !built.isValues).flatMap(objectsOf);
  const children = [...expansion.children, ...objects.flatMap((object) => object.read(readDeployers))];
  return { unit, expansion, docs, roots: docs.flatMap(enabledRootsOf), children, asked };
}

function isSameObject(a: BuiltObject, b: BuiltObject): boolean {
  return (
    a.isForeign === b.isForeign &&
    a.isRendered === b.isRendered &&
    a.isValues === b.isValues &&
    a.mayBeAbsent === b.mayBeAbsent &&
    isSameAnswer(placesOf(a), placesOf(b)) &&
    isSameAnswer([...(a.dataFiles?.values() ?? [])], [...(b.dataFiles?.values() ?? [])]) &&
    sameValue(a.value, b.value, true)
  );
}

function placesOf({ from, values = [] }: BuiltObject): unknown[] {
  return [from, ...values].flatMap(({ doc, path }) => [doc, ...path]);
}

function isSameAnswer(a: unknown, b: unknown): boolean {
  return Array.isArray(a) && Array.isArray(b) ? sameItems<unknown>(a, b) : a === b;
}

/** Passes questions on, and keeps them with their answers. */
class RecordedInputs implements Inputs {
  readonly paths = new Set<string>();
  readonly kinds = new Set<string>();
  /** The runs of Helm and Kustomize that it asked for. */
  readonly jobs: RenderJob[] = [];
  private readonly answers = new Map<string, { question: (world: World) => unknown; answer: unknown }>();

  constructor(private world: World) {}

  isOn(disk: Disk): boolean {
    return this.world.disk === disk;
  }

  /** If so, later questions go to that world. */
  holdIn(world: World): boolean {
    for (const { question, answer } of this.answers.values())
      if (!isSameAnswer(question(world), answer)) return false;
    this.world = world;
    return true;
  }

  file(path: string): SourceFile | undefined {
    this.paths.add(path);
    return this.ask(`file ${path}`, (world) => world.file(path));
  }

  problem(path: string): string | undefined {
    return this.ask(`problem ${path}`, (world) => world.problem(path));
  }

  docs(path: string): readonly Doc[] {
    const file = this.file(path);
    return file ? docsOf(file) : [];
  }

  template(path: string, chart: ChartContext): TemplateReading {
    return templateOf(this.file(path) ?? { path, text: '' }, chart);
  }

  isOwn(path: string): boolean {
    return this.world.isOwn(path);
  }

  list(folder: string): readonly string[] {
    return this.ask(`list ${folder}`, (world) => world.list(folder));
  }

  listChart(folder: string): readonly string[] {
    return this.ask(`chart ${folder}`, (world) => world.listChart(folder));
  }

  isFolder(path: string): boolean {
    return this.ask(`folder ${path}`, (world) => world.isFolder(path));
  }

  pulled(remote: Remote): string | undefined {
    return this.ask(`pulled ${JSON.stringify(remote)}`, (world) => world.pulled(remote));
  }

  find(kind: string, name: Text, namespace: Text | undefined): Node | undefined {
    this.kinds.add(kind);
    const key = `find ${kind} ${display(name)} ${namespace === undefined ? '*' : display(namespace)}`;
    return this.ask(key, (world) => world.find(kind, name, namespace));
  }

  findAll(kind: string): readonly Node[] {
    this.kinds.add(kind);
    return this.ask(`all ${kind}`, (world) => world.findAll(kind));
  }

  rendered(job: RenderJob): RenderResult | undefined {
    this.jobs.push(job);
    return this.ask(`rendered ${job.digest}`, (world) => world.rendered(job));
  }

  isRendering(): boolean {
    return this.ask('rendering', (world) => world.isRendering());
  }

  helm(): HelmSettings {
    return this.ask('helm', (world) => world.helm());
  }

  repository(): Repository | undefined {
    return this.ask('repository', (world) => world.repository());
  }

  tops(): readonly string[] {
    return this.ask('tops', (world) => world.tops());
  }

  private ask<T>(key: string, question: (world: World) => T): T {
    if (!this.answers.has(key)) this.answers.set(key, { question, answer: question(this.world) });
    return this.answers.get(key)?.answer as T;
  }
}
