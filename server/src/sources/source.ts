import type { Assumption } from '../model/decision';
import type { Doc, SourceFile } from '../model/document';
import type { Node } from '../model/node';
import type { Remote } from '../model/remote';
import type { Unit, Unread } from '../model/unit';
import type { Text, Unknown } from '../model/unknown';
import type { Value } from '../model/value';
import type { ChartContext, TemplateReading } from '../text/read';

/** A unit, with the way to work out what it deploys. */
export interface Deployer extends Unit {
  expand(expansion: Expansion): readonly BuiltObject[];
}

/** An object on its way to the cluster. */
export interface BuiltObject {
  readonly value: Value;
  /** The text that it was made from, or with `isForeign`, what asks for it. Findings land there. */
  readonly from: Node;
  /** It has no text in the workspace, like an object of a remote chart. */
  readonly isForeign?: boolean | undefined;
  /** A program printed it. */
  readonly isRendered?: boolean | undefined;
  /** The values that its chart was given, where a finding on a foreign object may land. */
  readonly values?: readonly Node[] | undefined;
  /** The file behind each key of a generated ConfigMap or Secret. */
  readonly dataFiles?: ReadonlyMap<string, readonly Doc[]> | undefined;
  /** It is no object, but the values of a release. */
  readonly isValues?: boolean | undefined;
  /** Why it may not be deployed at all. */
  readonly mayBeAbsent?: Unknown | undefined;
}

/** One run of Helm or Kustomize, on files that the host writes to a folder of its own. */
export interface RenderJob {
  /** Equal for equal programs, arguments and files. */
  readonly digest: string;
  readonly program: 'helm' | 'kustomize';
  readonly args: readonly string[];
  /** By relative path. */
  readonly files: ReadonlyMap<string, string>;
}

/** `skipped` where the editor finds no such program. */
export type RenderResult = { readonly output: string } | { readonly failure: string } | 'skipped';

/** What `.carveout.yaml` says of charts. */
export interface HelmSettings {
  /** Where its paths start. */
  readonly folder: string;
  readonly valuesFiles: readonly string[];
  readonly releaseName?: string | undefined;
  readonly namespace?: string | undefined;
  /** Local copies of remote charts, as absolute paths by the chart's name. */
  readonly charts: Readonly<Record<string, string>>;
  readonly assumeNoPolicy: readonly string[];
  readonly kubernetesVersion?: string | undefined;
}

/** The git repository around the workspace. */
export interface Repository {
  readonly top: string;
  /** The URLs of its remotes. */
  readonly urls: readonly string[];
}

/** All that a unit may ask. Its expansion is kept for as long as the answers stay the same. */
export interface Inputs {
  file(path: string): SourceFile | undefined;
  /** Why `file` gave nothing for something that is there. */
  problem(path: string): string | undefined;
  docs(path: string): readonly Doc[];
  template(path: string, chart: ChartContext): TemplateReading;
  /** Whether a file is the workspace's own, and not pulled or packed. */
  isOwn(path: string): boolean;
  /** The files at any depth that git would hold, sorted. */
  list(folder: string): readonly string[];
  /** The same with those that git ignores, and those inside packed subcharts. */
  listChart(folder: string): readonly string[];
  isFolder(path: string): boolean;
  /** The folder that `pull` left it in. */
  pulled(remote: Remote): string | undefined;
  /** An object of this unit's cluster. */
  find(kind: string, name: Text, namespace: Text | undefined): Node | undefined;
  findAll(kind: string): readonly Node[];
  /** Undefined until the host has run it. */
  rendered(job: RenderJob): RenderResult | undefined;
  isRendering(): boolean;
  helm(): HelmSettings;
  repository(): Repository | undefined;
  /** The folders that may be the top of the repository, the likeliest first. */
  tops(): readonly string[];
}

/** Text that decides what a template fills in. `diff` cannot call two sides the same where it differs. */
export interface HiddenInput {
  readonly at: Node;
  readonly name: string;
  /** Digests, by the name of each file or value. */
  readonly parts: ReadonlyMap<string, string>;
  /** Whole objects come of it, so that it matters on one side alone too. */
  readonly printsObjects: boolean;
}

/** What a unit asks, and what it reports besides its objects. */
export class Expansion {
  readonly children: Deployer[] = [];
  readonly unread: Unread[] = [];
  readonly assumptions: Assumption[] = [];
  readonly hiddenInputs: (() => HiddenInput)[] = [];
  /** The files that it deploys or builds with. None of them is deployed on its own as well. */
  readonly claims = new Set<string>();
  /** The files that hold part of an object, or a setting of Kustomize's. */
  readonly patchFiles = new Set<string>();
  /** The kustomizations that it builds, outermost first. */
  readonly kustomizations: Node[] = [];
  readonly templates = new Map<string, ChartContext>();
  /** Policies and exceptions in values that the chart's own output stands for. */
  readonly superseded: Node[] = [];
  /** Values that are meant to exempt something, and that its chart does not read. */
  readonly unreadValues: Node[] = [];
  /** The remotes that it needs, pulled or not. */
  readonly remotes: Remote[] = [];
  /** The folders that its paths into this repository start from. */
  readonly tops = new Set<string>();
  /** What it builds, for people: a chart or a folder. */
  readonly builds: string[] = [];
  renderFailure: string | undefined;
  isRendered = false;
  /** Why Helm was asked for and cannot render: it lacks a remote subchart, or what no file has. */
  renderAwaits: Unread['awaits'];

  constructor(
    readonly unit: Unit,
    readonly inputs: Inputs,
  ) {}

  miss(unread: Omit<Unread, 'unit'>): [] {
    this.unread.push({ namespace: this.unit.namespace, ...unread, unit: this.unit });
    return [];
  }

  /** For a file or folder that `at` names, and that is absent or cannot be read. */
  missPath(path: string, at: Node): [] {
    const name = at.string ?? path;
    const reason = `cannot be read: ${this.inputs.problem(path) ?? 'no such file or folder'}`;
    return this.miss({ name, at, reason, cause: 'local', digest: name });
  }
}
