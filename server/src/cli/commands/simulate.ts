import type { Command } from 'commander';
import { simulateWorkspace } from '../../analysis/report';
import { count, listOf } from '../../model/wording';
import { EXIT, type ExitCode } from '../exit';
import { loadAsDeployed, requireValidConfig } from '../load';
import { formatOption, withPaths, type WorkspaceOptions } from '../options';
import { simulationAsJson } from '../output/simulation-json';
import { simulationAsText } from '../output/simulation-text';
import { endProgress, note, print, printJson, progress } from '../output/terminal';
import { noteUnread, unreadAsJson } from '../output/unread';
import { reportsOf } from '../../analysis/live/reports';
import { noteReports, reportsAsJson } from '../output/reports';

interface SimulateOptions extends WorkspaceOptions {
  readonly format: 'text' | 'json';
}

export function addSimulate(program: Command): void {
  withPaths(
    program.command('simulate').description('give the verdict on each workload, and coverage per container'),
  )
    .addOption(formatOption('text', 'json'))
    .action(async (paths: string[], options: SimulateOptions) => {
      process.exitCode = await simulate(paths, options);
    });
}

async function simulate(paths: readonly string[], options: SimulateOptions): Promise<ExitCode> {
  const { snapshot } = await loadAsDeployed(paths, options);
  requireValidConfig(snapshot);
  const report = simulateWorkspace(
    snapshot,
    (done) => done % 100 === 0 && progress(`Evaluating workload ${done}`),
  );
  endProgress();
  const reports = reportsOf(snapshot);
  if (options.format === 'json')
    printJson({
      ...simulationAsJson(report),
      ...(reports && { reports: reportsAsJson(reports) }),
      unread: unreadAsJson(snapshot.unread),
    });
  else print(simulationAsText(report));

  const verdicts = report.workloads.map(({ simulation }) => simulation.verdict);
  const tally = (['admitted', 'denied', 'unknown'] as const).flatMap((verdict) => {
    const amount = verdicts.filter((each) => each === verdict).length;
    return amount > 0 ? [`${amount} ${verdict}`] : [];
  });
  if (verdicts.length === 0) note('Nothing to evaluate: found no workload.');
  else if (options.format === 'text') note(`${count(verdicts.length, 'workload')}: ${listOf(tally)}.`);
  if (reports) noteReports(reports);
  const { hasLocal } = noteUnread(snapshot.unread);
  if (verdicts.includes('denied')) return EXIT.failed;
  return verdicts.includes('unknown') || hasLocal ? EXIT.unknown : EXIT.fine;
}
