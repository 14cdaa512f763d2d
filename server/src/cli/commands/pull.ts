import type { Command } from 'commander';
import type { PullProgress } from '../../host/pull';
import { pullWorkspace } from '../../host/pull/workspace';
import { describeRemote, withoutCredentials } from '../../model/remote';
import { count } from '../../model/wording';
import { EXIT, UsageError, type ExitCode } from '../exit';
import { loadAsDeployed, requireValidConfig } from '../load';
import type { WorkspaceOptions } from '../options';
import { endProgress, note, progress } from '../output/terminal';

export function addPull(program: Command): void {
  program
    .command('pull')
    .description('fetch remote charts and bases into your cache, with your own helm and git')
    .argument('[paths...]', 'files and folders (default: the working folder)')
    .option('--config <file>', 'use this configuration in place of the nearest .carveout.yaml')
    .option('--render', 'also fetch what only the output of a chart names')
    .action(async (paths: string[], options: WorkspaceOptions) => {
      process.exitCode = await pull(paths, options);
    });
}

async function pull(paths: readonly string[], options: WorkspaceOptions): Promise<ExitCode> {
  if (paths.includes('-'))
    throw new UsageError('pull reads the files more than once, so it cannot take standard input.');
  const results = await pullWorkspace({
    async read() {
      const { snapshot } = await loadAsDeployed(paths, options);
      requireValidConfig(snapshot);
      return snapshot;
    },
    onProgress: report,
  });
  endProgress();
  const failed = results.filter(({ failure }) => failure !== undefined);
  const cached = results.filter(({ wasCached }) => wasCached).length;
  const pulled = results.length - failed.length - cached;
  if (results.length === 0) note('Nothing to pull: found no remote chart or base.');
  else note(`Pulled ${count(pulled, 'source')}.${cached > 0 ? ` ${cached} already in the cache.` : ''}`);
  for (const { remote, failure } of failed)
    note(`Could not fetch ${describeRemote(remote)} (${withoutCredentials(remote.url)}): ${failure}`);
  return failed.length > 0 ? EXIT.failed : EXIT.fine;
}

function report({ remote, result, done, total }: PullProgress): void {
  const name = describeRemote(remote);
  if (!result) return progress(`Pulling ${name} (${done} of ${total} done)`);
  const { failure, wasCached, resolved = '' } = result;
  const version = name.includes(resolved) ? '' : ` as ${resolved}`;
  note(
    `[${done}/${total}] ${name}: ${failure !== undefined ? 'failed' : wasCached ? 'in the cache' : `pulled${version}`}`,
  );
}
