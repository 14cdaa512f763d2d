import { Command, CommanderError } from 'commander';
import { version } from '../../../package.json';
import { corePath, UnreadableFile } from '../host/files';
import { UnwritableFile } from '../host/write';
import { relativePath } from '../model/paths';
import { StoredFileError } from '../workspace/stored';
import { addCheck } from './commands/check';
import { addDiff } from './commands/diff';
import { addExplain } from './commands/explain';
import { addInventory } from './commands/inventory';
import { addLsp } from './commands/lsp';
import { addMigrate } from './commands/migrate';
import { addPull } from './commands/pull';
import { addSimulate } from './commands/simulate';
import { addSources } from './commands/sources';
import { addSnapshot } from './commands/snapshot';
import { addSuggest } from './commands/suggest';
import { EXIT, UsageError } from './exit';
import { note } from './output/terminal';
import '../registry';

const EXIT_CODES = `
Exit codes:
  0  fine
  1  findings at or above --fail-on, a denied workload, a diff that may widen, or a failed pull
  2  misuse, or a path that cannot be read
  3  nothing failed, but a workload is unknown or a local file was not read`;

/** In the order of the help. A run sets up only the one that it names. */
const COMMANDS = new Map([
  ['check', addCheck],
  ['simulate', addSimulate],
  ['suggest', addSuggest],
  ['migrate', addMigrate],
  ['inventory', addInventory],
  ['diff', addDiff],
  ['sources', addSources],
  ['pull', addPull],
  ['snapshot', addSnapshot],
  ['explain', addExplain],
  ['lsp', addLsp],
]);

function createProgram(): Command {
  const program = new Command('carveout')
    .description(
      'See what a Kubernetes policy exception covers: Kyverno, UDS Core and Pod Security Admission.',
    )
    .version(version)
    .addHelpText('after', EXIT_CODES)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  const named = COMMANDS.get(process.argv[2] ?? '');
  for (const add of named ? [named] : COMMANDS.values()) add(program);
  return program;
}

function fail(error: unknown): void {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.fine : EXIT.misuse;
  if (error instanceof CommanderError) return;
  if (error instanceof UnreadableFile)
    note(`Cannot read ${relativePath(corePath('.'), error.path)}: ${error.why}.`);
  else if (error instanceof UsageError || error instanceof UnwritableFile || error instanceof StoredFileError)
    note(error.message);
  else note(`Carveout failed, which is its own fault: ${String(error)}`);
}

export function runCommandLine(): Promise<unknown> {
  // A reader that has seen enough, such as `head`, is no failure.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') process.exit(EXIT.misuse);
    });
  }

  return createProgram().parseAsync().catch(fail);
}
