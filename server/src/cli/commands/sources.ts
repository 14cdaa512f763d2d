import type { Command } from 'commander';
import { leftOutOf, sourcesOf } from '../../analysis/sources';
import { loadAsDeployed, requireValidConfig } from '../load';
import { formatOption, withPaths, type WorkspaceOptions } from '../options';
import { sourcesAsJson, sourcesAsText } from '../output/sources';
import { endProgress, note, print, printJson } from '../output/terminal';
import { unreadAsJson, unreadSummary } from '../output/unread';

interface SourcesOptions extends WorkspaceOptions {
  readonly format: 'text' | 'json';
}

export function addSources(program: Command): void {
  withPaths(program.command('sources').description('show what deploys what, and what was not read'))
    .addOption(formatOption('text', 'json'))
    .action(sources);
}

async function sources(paths: readonly string[], options: SourcesOptions): Promise<void> {
  const { snapshot } = await loadAsDeployed(paths, options);
  requireValidConfig(snapshot);
  const [clusters, leftOut] = [sourcesOf(snapshot), leftOutOf(snapshot)];
  endProgress();
  if (options.format === 'json')
    return printJson({ ...sourcesAsJson(clusters, leftOut), unread: unreadAsJson(snapshot.unread) });
  const lines = sourcesAsText(clusters, leftOut);
  print(lines);
  const summary =
    lines.length > 0 ? unreadSummary(snapshot.unread) : 'Nothing is deployed: found no Kubernetes manifest.';
  if (summary) note(summary);
}
