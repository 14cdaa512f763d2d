import { statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { today } from '../host/clock';
import { corePath, readSource, sourceFrom, statIfAny, type UnreadableFile } from '../host/files';
import { configAbove, contextFiles, readPath } from '../host/project';
import { unique, uniqueBy } from '../model/collections';
import type { SourceFile } from '../model/document';
import { folderOf, isInside, relativePath } from '../model/paths';
import { checkFile } from '../rules/run';
import { Snapshot, type Overrides } from '../workspace/snapshot';
import { UsageError } from './exit';
import type { WorkspaceOptions } from './options';
import { Places } from './output/places';
import { note, progress } from './output/terminal';

const STDIN = '<stdin>';

interface Loaded {
  readonly snapshot: Snapshot;
  /** The files that the user asked about. The snapshot also holds those that they depend on. */
  readonly targets: readonly string[];
}

/** Reads the paths of a call as one workspace. */
export async function loadWorkspace(paths: readonly string[], options: WorkspaceOptions): Promise<Loaded> {
  const named = [...new Set(paths.length > 0 ? paths : ['.'])];
  const found: SourceFile[][] = [];
  for (const path of named) {
    progress(`Reading ${path}`);
    found.push(path === '-' ? [await readStandardInput()] : await readPath(corePath(path), { onUnreadable }));
  }
  const sources = uniqueBy(found.flat(), ({ path }) => path);
  const config = options.config === undefined ? nearestConfig(named) : readSource(corePath(options.config));
  const context = await contextFiles(
    config ? folderOf(config.path) : folderOfPath(named[0] ?? '.'),
    sources,
    { onUnreadable, config },
  );
  let snapshot = snapshotOf([...sources, ...context], options, config);
  noteUnreadBases(snapshot, named.map(corePath));
  if (options.render) {
    progress('Rendering');
    const { Renderer } = await import('../host/render');
    snapshot = snapshot.withRenderings(await new Renderer().render(snapshot, { reportMissing: true }));
  }
  return { snapshot, targets: sources.map(({ path }) => path).filter((path) => snapshot.files.has(path)) };
}

/** For files that are already in hand, such as those of a git revision. */
export function snapshotOf(
  sources: readonly SourceFile[],
  options: WorkspaceOptions,
  config?: SourceFile,
): Snapshot {
  return Snapshot.of(sources, {
    root: corePath('.'),
    today: options.today ?? today(),
    overrides: overridesOf(options),
    config: config && { path: config.path, governs: options.config === undefined ? 'rest' : 'all' },
  });
}

export async function readStandardInput(): Promise<SourceFile> {
  return sourceFrom(STDIN, await buffer(process.stdin));
}

/** A result under half of a configuration would mislead. `check` passes the files whose errors it prints itself. */
export function requireValidConfig(snapshot: Snapshot, except: readonly string[] = []): void {
  for (const [path, { role }] of snapshot.files) {
    if ((role !== 'config' && role !== 'unread-config') || except.includes(path)) continue;
    for (const finding of checkFile(snapshot, path).findings) {
      const { file, line, column } = new Places().rangeOf(finding);
      const message = `${file}:${line}:${column}: ${finding.message}`;
      if (finding.severity === 'error') throw new UsageError(message);
      if (role === 'unread-config') note(message);
    }
  }
}

/** An overlay without its bases would pass for want of workloads. */
function noteUnreadBases({ layout, sources }: Snapshot, named: readonly string[]): void {
  const listed = unique(layout.overlays.flatMap(({ resources }) => resources.map(({ path }) => path)));
  for (const path of listed) {
    if (sources.has(path) || named.some((folder) => isInside(folder, path)) || !statIfAny(path)) continue;
    onUnreadable({ path, why: 'a kustomization lists it, but it is not among the paths' });
  }
}

function onUnreadable({ path, why }: Pick<UnreadableFile, 'path' | 'why'>): void {
  note(`Skipped ${relativePath(corePath('.'), path)}: ${why}.`);
}

function nearestConfig(paths: readonly string[]): SourceFile | undefined {
  return paths.map((path) => configAbove(folderOfPath(path))).find((config) => config !== undefined);
}

function folderOfPath(path: string): string {
  if (path === '-') return corePath('.');
  return statSync(path).isDirectory() ? corePath(path) : folderOf(corePath(path));
}

function overridesOf({
  engine,
  kyvernoVersion,
  kubernetesVersion,
  user,
  catalog,
  asWritten,
}: WorkspaceOptions): Overrides {
  return {
    engines: engine,
    kubernetesVersion,
    user,
    asWritten,
    kyverno: { version: kyvernoVersion, catalog },
  };
}
