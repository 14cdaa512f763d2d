import { readdirSync } from 'node:fs';
import { groupBy, unique } from '../../model/collections';
import { DEFAULT_KUBERNETES_VERSION } from '../../model/version';
import type { Chart } from '../../workspace/charts';
import type { RenderedFile, Renderings } from '../../workspace/rendering';
import type { Snapshot } from '../../workspace/snapshot';
import { readSourceIfAny, statIfAny } from '../files';
import { findProgram } from '../program';
import { renderChart } from './helm';
import { renderOverlay } from './kustomize';
import type { Output } from './scratch';

interface Job {
  readonly program: 'helm' | 'kustomize';
  /** The `Chart.yaml` or kustomization, where a failure is reported. */
  readonly path: string;
  readonly overlay?: string;
  /** The files that it renders. One that gives no output deploys nothing. */
  readonly files: readonly string[];
  /** Changes whenever the result may. */
  readonly stamp: string;
  run(signal: AbortSignal | undefined): Promise<Output>;
}

interface Result {
  readonly stamp: string;
  readonly texts: ReadonlyMap<string, string | undefined>;
  readonly outcome: Output | string;
}

interface RenderOptions {
  readonly signal?: AbortSignal;
  /** Whether a missing program is worth a note: it is when the user asked for rendering. */
  readonly reportMissing?: boolean;
}

/** Runs Helm and Kustomize on what is on disk, and remembers their output. The caller vouches for trust. */
export class Renderer {
  private results = new Map<string, Result>();
  private last: Renderings | undefined;

  /** Gives the same object as before when nothing has changed. */
  async render(snapshot: Snapshot, { signal, reportMissing }: RenderOptions = {}): Promise<Renderings> {
    const jobs = [...chartJobs(snapshot), ...overlayJobs(snapshot)].filter(
      ({ program }) => reportMissing === true || findProgram(program) !== undefined,
    );
    const results = new Map<string, Result>();
    for (const job of jobs) {
      const known = this.results.get(job.path);
      results.set(job.path, known?.stamp === job.stamp ? known : await resultOf(job, signal));
      if (signal?.aborted) return snapshot.renderings;
    }
    const unchanged =
      results.size === this.results.size &&
      [...results].every(([path, result]) => this.results.get(path) === result);
    this.results = results;
    if (!unchanged || !this.last)
      this.last = jobs.length > 0 || this.last ? gather(jobs, results) : snapshot.renderings;
    return this.last;
  }
}

async function resultOf(job: Job, signal: AbortSignal | undefined): Promise<Result> {
  const texts = new Map(job.files.map((path) => [path, readSourceIfAny(path)?.text]));
  const outcome = await job.run(signal).catch((error: unknown) => (error as Error).message);
  return { stamp: job.stamp, texts, outcome };
}

function gather(jobs: readonly Job[], results: ReadonlyMap<string, Result>): Renderings {
  const files = new Map<string, RenderedFile>();
  const failures = new Map<string, string>();
  const unfinished: string[] = [];
  for (const { path, overlay, files: rendered } of jobs) {
    const { outcome = '', texts } = results.get(path) ?? {};
    if (typeof outcome === 'string') {
      failures.set(path, outcome);
      unfinished.push(...rendered);
      continue;
    }
    for (const file of rendered) {
      const outputs = [...(files.get(file)?.outputs ?? []), { objects: outcome.get(file) ?? [], overlay }];
      files.set(file, { sourceText: texts?.get(file) ?? '', outputs });
    }
  }
  // A base must not pass for checked in an overlay that failed.
  for (const file of unfinished) files.delete(file);
  return { files, failures };
}

function chartJobs(snapshot: Snapshot): Job[] {
  const topOf = (chart: Chart): Chart => (chart.parent ? topOf(chart.parent) : chart);
  const templates = [...snapshot.files.values()].flatMap(({ source, chart, role }) =>
    chart ? [{ path: source.path, part: chart, role }] : [],
  );
  const families = [...groupBy(templates, ({ part }) => topOf(part).root).values()].filter((family) =>
    family.some(({ role }) => role === 'manifest'),
  );
  return families.map((family) => {
    const chart = topOf(family[0].part);
    const path = `${chart.root}/Chart.yaml`;
    const version = snapshot.clustersOf(path)[0]?.settings.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION;
    return {
      program: 'helm',
      path,
      files: family.map((template) => template.path),
      stamp: JSON.stringify([chart.chosenValues, chart.release, version, stampsOf(entriesBelow(chart.root))]),
      run: (signal) => renderChart(chart, unique(family.map(({ part }) => part)), version, signal),
    };
  });
}

function overlayJobs({ layout }: Snapshot): Job[] {
  return layout.overlays.flatMap(({ folder, parts, resources }) => {
    const files = unique(resources.map(({ path }) => path));
    const inputs = parts.flatMap(({ node, patchFiles }) => [node.file.path, ...patchFiles]);
    const [path] = inputs;
    if (path === undefined) return [];
    const stamp = JSON.stringify(stampsOf([...inputs, ...files]));
    return [
      {
        program: 'kustomize',
        path,
        overlay: folder,
        files,
        stamp,
        run: (signal) => renderOverlay(folder, signal),
      },
    ];
  });
}

function entriesBelow(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).filter(
      ({ name }) => name !== '.git' && name !== 'node_modules',
    );
    return entries.flatMap((entry) =>
      entry.isDirectory() ? entriesBelow(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`],
    );
  } catch {
    return [];
  }
}

function stampsOf(paths: readonly string[]): string[] {
  return paths.map((path) => {
    const stats = statIfAny(path);
    return `${path} ${stats?.size} ${stats?.mtimeMs}`;
  });
}
