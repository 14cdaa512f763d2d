import { assumptionsOf } from '../../analysis/assumptions';
import { evaluatedWorkloads, simulate, verdictOn } from '../../analysis/simulate';
import { suggestFor, type Suggestion } from '../../analysis/suggest';
import type { Records } from '../../analysis/suggest/draft';
import { findWorkloads, formatTarget, parseTarget } from '../../analysis/suggest/target';
import { describeWorkloadFix, suggestionAsYaml, summaryOf } from '../../analysis/suggest/write';
import type { Cluster } from '../../model/cluster';
import { unique } from '../../model/collections';
import { listOf } from '../../model/wording';
import type { Snapshot } from '../../workspace/snapshot';
import { EXIT, UsageError, type ExitCode } from '../exit';
import { loadAsDeployed, requireValidConfig } from '../load';
import type { WorkspaceOptions } from '../options';
import { Places } from '../output/places';
import { endProgress, note, print, printJson } from '../output/terminal';
import { fromDenial, readMessage, type DenialOptions } from './denial';
import { suggestEach, type Subject } from './all';
import { suggestionAsJson } from './json';
import type { Verdict } from '../../model/decision';

export interface SuggestOptions extends WorkspaceOptions, Records, DenialOptions {
  readonly format: 'text' | 'json';
  readonly cluster?: string;
  readonly all?: boolean;
  readonly write?: boolean;
}

const MOST_NAMED = 8;
const EXIT_CODES = {
  proven: EXIT.fine,
  needless: EXIT.fine,
  impossible: EXIT.failed,
  unknown: EXIT.unknown,
} as const;

export async function suggest(paths: readonly string[], options: SuggestOptions): Promise<ExitCode> {
  const { reason, owner, ticket, expires } = options;
  if (options.write && paths.includes('-'))
    throw new UsageError('--write changes files, so it cannot take standard input.');
  const message = await readMessage(paths, options);
  const { snapshot } = await loadAsDeployed(paths, options);
  requireValidConfig(snapshot);
  endProgress();
  if (expires !== undefined && expires < snapshot.options.today)
    throw new UsageError(`--expires ${expires} is in the past.`);
  const clusters = snapshot.askedClusters.filter(
    ({ name }) => options.cluster === undefined || name === options.cluster,
  );
  const [first] = clusters;
  if (!first)
    throw new UsageError(
      `There is no cluster "${options.cluster}". Choose ${listOf(
        snapshot.askedClusters.map(({ name }) => name),
        'or',
      )}.`,
    );

  if (options.all) {
    const subjects = clusters.flatMap((cluster) =>
      evaluatedWorkloads(cluster)
        .filter(({ node }) => snapshot.isAskedAbout(node))
        .map((workload) => ({ cluster, workload })),
    );
    const having = (wanted: Verdict): Subject[] =>
      subjects.filter(({ cluster, workload }) => verdictOn(cluster, workload) === wanted);
    return suggestEach(snapshot, having('denied'), having('unknown').length, options);
  }
  if (options.write)
    return suggestEach(snapshot, [chosenWorkload(snapshot, clusters, options.for)], 0, options);

  const records = { reason, owner, ticket, expires };
  const { cluster, suggestion } =
    message === undefined
      ? forWorkload(snapshot, clusters, options.for, records)
      : { cluster: first, suggestion: await fromDenial(message, first, options, records) };
  if (snapshot.askedClusters.length > 1)
    note(`This is for cluster ${cluster.name}. Choose another with --cluster.`);
  report(suggestion, cluster, options.format);
  return EXIT_CODES[suggestion.outcome];
}

function forWorkload(
  snapshot: Snapshot,
  clusters: readonly Cluster[],
  wanted: string | undefined,
  records: Records,
): { cluster: Cluster; suggestion: Suggestion } {
  const { cluster, workload } = chosenWorkload(snapshot, clusters, wanted);
  return { cluster, suggestion: suggestFor(cluster, workload, records) };
}

function chosenWorkload(
  snapshot: Snapshot,
  clusters: readonly Cluster[],
  wanted: string | undefined,
): Subject {
  if (wanted === undefined)
    throw new UsageError(
      `Name a workload with --for KIND/NAMESPACE/NAME, or give --all or --from-denial. ${blockedIn(snapshot, clusters)}`,
    );
  const target = parseTarget(wanted);
  if (!target)
    throw new UsageError(`--for takes KIND/NAMESPACE/NAME, such as Deployment/shop/cart, not "${wanted}".`);
  const found = clusters.flatMap((cluster) =>
    findWorkloads(cluster, target)
      .filter(({ node }) => snapshot.isAskedAbout(node))
      .map((workload) => ({ cluster, workload })),
  );
  const chosen =
    found.find(({ cluster, workload }) => simulate(cluster, workload).verdict === 'denied') ?? found[0];
  if (!chosen) throw new UsageError(`Found no ${formatTarget(target)}. ${blockedIn(snapshot, clusters)}`);
  const { cluster, workload } = chosen;
  const rivals = found.filter((each) => each.cluster === cluster).map((each) => each.workload);
  if (unique(rivals.map(formatTarget)).length > 1) {
    throw new UsageError(
      `${wanted} may be ${listOf(rivals.map(formatTarget), 'or', MOST_NAMED)}. Name one of them.`,
    );
  }
  if (rivals.length > 1)
    note(
      `Several manifests may be ${formatTarget(workload)}. This is for ${new Places().describe(workload.node)}.`,
    );
  return chosen;
}

function blockedIn(snapshot: Snapshot, clusters: readonly Cluster[]): string {
  const blocked = clusters.flatMap((cluster) =>
    evaluatedWorkloads(cluster).filter(
      (workload) => snapshot.isAskedAbout(workload.node) && simulate(cluster, workload).verdict === 'denied',
    ),
  );
  return blocked.length > 0
    ? `Denied here: ${listOf(unique(blocked.map(formatTarget)), 'and', MOST_NAMED)}.`
    : 'No workload here is denied.';
}

function report(suggestion: Suggestion, cluster: Cluster, format: SuggestOptions['format']): void {
  const { workloadFixes, proposals, obstacles, caveats } = suggestion;
  const yaml = proposals.length > 0 ? suggestionAsYaml(suggestion) : '';
  const assumptions = caveats.length > 0 ? caveats : assumptionsOf(cluster).map(({ text }) => text);
  if (format === 'json') printJson({ version: 1, ...suggestionAsJson(suggestion, cluster) });
  else if (yaml) print([yaml.trimEnd()]);
  const assumed =
    caveats.length > 0 || format === 'json' ? [] : assumptions.map((text) => `Assumed: ${text}`);
  for (const line of [
    summaryOf(suggestion),
    ...obstacles,
    ...(yaml ? [] : workloadFixes.flatMap(describeWorkloadFix)),
    ...assumed,
  ])
    note(line);
}
