import { buffer } from 'node:stream/consumers';
import { today } from '../host/clock';
import { corePath, readSource, sourceFrom } from '../host/files';
import { rendered } from '../host/render';
import { gitOpsFilesAround, readWorkTree, type FilesToRead, type WorkspaceFiles } from '../host/workspace';
import { unique } from '../model/collections';
import type { SourceFile } from '../model/document';
import { isInside } from '../model/paths';
import { lineageOf } from '../model/unit';
import { checkFile } from '../rules/run';
import { topsThatDeploy, type NamedFiles } from '../workspace/focus';
import { unmatchedPaths } from '../workspace/unmatched';
import { Snapshot, type Overrides } from '../workspace/snapshot';
import { UsageError } from './exit';
import type { WorkspaceOptions } from './options';
import { Places } from './output/places';
import { note, progress } from './output/terminal';
import { joinedIn } from '../model/live';
import { perObject } from '../model/memo';
import { describeLive } from '../sources/live/join';
import { readLive } from '../workspace/live-file';

const STDIN = '<stdin>';

const seen = new Map<string, SourceFile>();

type Files = Pick<WorkspaceFiles, 'sources' | 'config'> & Partial<WorkspaceFiles> & { focus?: NamedFiles };

interface Loaded {
  readonly snapshot: Snapshot;
  /** The files that the user asked about. The snapshot also holds those that they depend on. */
  readonly targets: readonly string[];
}

/** Reads the paths of a call as one workspace. */
export async function loadWorkspace(paths: readonly string[], options: WorkspaceOptions): Promise<Loaded> {
  const { files, snapshot } = await readNamed(paths, options);
  return loaded(await renderedIfAsked(snapshot, options), files.named);
}

/** The same with the rest of the repository, if Flux or Argo CD deploys a named file from there. */
export async function loadAsDeployed(paths: readonly string[], options: WorkspaceOptions): Promise<Loaded> {
  const { request, files, snapshot } = await readNamed(paths, options);
  const tops = options.asWritten ? [] : await topsAround(request.paths, files, options);
  if (tops.length === 0) return loaded(await renderedIfAsked(snapshot, options), files.named);
  const whole = await readWorkTree({ ...request, paths: [...request.paths, ...tops] });
  // What was parsed in the search for the tops is not parsed again.
  const sources = whole.sources.map((source) => {
    const known = seen.has(source.path) ? undefined : files.disk.read(source.path);
    return typeof known === 'object' && known.text === source.text ? known : source;
  });
  const focus = {
    named: new Set(files.named.map(({ path }) => path)),
    reached: new Set([...snapshot.files.keys(), ...files.skipped.map(({ at }) => at.file.path)]),
  };
  const around = await renderedIfAsked(unrendered({ ...whole, sources, focus }, options), options);
  const asked = around.askedUnits.flatMap(({ roots }) => roots.filter((root) => around.isAskedAbout(root)));
  const targets = unique([...targetsOf(snapshot, files.named), ...asked.map(({ file }) => file.path)]);
  return { snapshot: around, targets: targets.filter((path) => around.files.has(path)) };
}

async function topsAround(
  paths: readonly string[],
  files: WorkspaceFiles,
  options: WorkspaceOptions,
): Promise<string[]> {
  const { bounds, sources } = await gitOpsFilesAround(paths, files);
  if (sources.length === 0) return [];
  const { units } = unrendered({ ...files, sources }, options);
  const tops = topsThatDeploy(
    units,
    files.named.map(({ path }) => path),
  );
  return unique(
    tops.flatMap((top) =>
      bounds.flatMap((bound) => (isInside(bound, top) ? top : isInside(top, `${bound}/`) ? bound : [])),
    ),
  );
}

function loaded(snapshot: Snapshot, named: readonly SourceFile[]): Loaded {
  return { snapshot, targets: targetsOf(snapshot, named) };
}

async function readNamed(
  paths: readonly string[],
  options: WorkspaceOptions,
): Promise<{ request: FilesToRead; files: WorkspaceFiles; snapshot: Snapshot }> {
  if (paths.includes('')) throw new UsageError('One of the paths is empty. Is a variable not set?');
  const named = unique(paths.length > 0 ? paths : ['.']);
  progress(`Reading ${named.join(' ')}`);
  const onDisk = named.filter((path) => path !== '-').map(corePath);
  const request = {
    paths: onDisk,
    given: named.includes('-') ? [await readStandardInput()] : [],
    config: chosenConfig(options),
    here: corePath('.'),
  };
  const files = await readWorkTree(request);
  const snapshot = unrendered(files, options);
  for (const { at, message } of unmatchedPaths(snapshot, onDisk)) {
    const { file, line, column } = new Places().rangeOf({ file: at.file, span: at.span() });
    throw new UsageError(`${file}:${line}:${column}: ${message}`);
  }
  return { request, files, snapshot };
}

export function chosenConfig({ config }: WorkspaceOptions): SourceFile | undefined {
  return config === undefined ? undefined : readSource(corePath(config));
}

/** Read once, since both sides of a diff have it, and a pipe can be read no more often. */
const chosenLive = perObject(({ snapshot }: WorkspaceOptions): SourceFile | undefined => {
  if (snapshot === '') throw new UsageError('--snapshot is empty. Is a variable not set?');
  return snapshot === undefined ? undefined : readLive(readSource(corePath(snapshot))).file;
});

/** Rendered, if the options say so. */
export function snapshotOf(files: Files, options: WorkspaceOptions): Promise<Snapshot> {
  return renderedIfAsked(unrendered(files, options), options);
}

function unrendered({ sources, config, disk, skipped, focus }: Files, options: WorkspaceOptions): Snapshot {
  return Snapshot.of(sources.map(once), {
    root: corePath('.'),
    today: options.today ?? today(),
    overrides: overridesOf(options),
    config: config && { path: config.path, governs: options.config === undefined ? 'rest' : 'all' },
    disk,
    skipped,
    live: chosenLive(options),
    focus,
  });
}

async function renderedIfAsked(snapshot: Snapshot, options: WorkspaceOptions): Promise<Snapshot> {
  if (!options.render) return snapshot;
  const onProgress = (done: number, total: number): void => progress(`Rendering ${done} of ${total}`);
  return rendered(snapshot, { reportMissing: true, onProgress });
}

/** The two sides of a diff share most of their files, and with them all that is read from each. */
function once(source: SourceFile): SourceFile {
  const known = seen.get(source.path);
  if (known?.text === source.text && !known.stored && !source.stored) return known;
  seen.set(source.path, source);
  return source;
}

/** To name an overlay or a release is to ask about all that it deploys. */
function targetsOf(snapshot: Snapshot, named: readonly SourceFile[]): string[] {
  const paths = new Set(named.map(({ path }) => path));
  const reached = snapshot.units
    .filter(({ unit }) => paths.has(lineageOf(unit).at(-1)?.at.file.path ?? ''))
    .flatMap(({ roots }) => roots.map(({ file }) => file.path));
  return unique([...paths, ...reached]).filter((path) => snapshot.files.has(path));
}

export async function readStandardInput(): Promise<SourceFile> {
  const source = sourceFrom(STDIN, await buffer(process.stdin));
  if (source.text.trim() === '')
    throw new UsageError('Standard input is empty. Did the command before the pipe fail?');
  return source;
}

/** A result under half of a configuration would mislead. `check` passes the files whose errors it prints itself. */
export function requireValidConfig(snapshot: Snapshot, except: readonly string[] = []): void {
  noteSnapshots(snapshot);
  for (const [path, { role }] of snapshot.files) {
    if ((role !== 'config' && role !== 'unread-config') || except.includes(path) || !snapshot.isReached(path))
      continue;
    for (const finding of checkFile(snapshot, path).findings) {
      const { file, line, column } = new Places().rangeOf(finding);
      const message = `${file}:${line}:${column}: ${finding.message}`;
      if (finding.severity === 'error') throw new UsageError(message);
      if (role === 'unread-config') note(message);
    }
  }
}

function noteSnapshots({ clusters, options }: Snapshot): void {
  for (const cluster of clusters) {
    const live = joinedIn(cluster)?.live;
    if (live)
      note(
        `${describeLive(live, options.today)}.${clusters.length > 1 ? ` It is used for cluster ${cluster.name}.` : ''}`,
      );
  }
}

function overridesOf({
  engine,
  kyvernoVersion,
  kubernetesVersion,
  user,
  catalog,
  asWritten,
  enforce,
}: WorkspaceOptions): Overrides {
  return {
    engines: engine,
    kubernetesVersion,
    user,
    asWritten,
    enforce,
    kyverno: { version: kyvernoVersion, catalog },
  };
}
