import { Option, type Command } from 'commander';
import type { Finding } from '../../model/finding';
import { count } from '../../model/wording';
import { checkFile } from '../../rules/run';
import { EXIT, UsageError, type ExitCode } from '../exit';
import { fixFiles } from '../fix';
import { loadWorkspace, requireValidConfig } from '../load';
import { formatOption, withPaths, type WorkspaceOptions } from '../options';
import { findingsAsJson, findingsAsText, tally } from '../output/findings';
import { endProgress, note, print, printJson, progress } from '../output/terminal';

interface CheckOptions extends WorkspaceOptions {
  readonly format: 'text' | 'json';
  readonly failOn: 'error' | 'warning' | 'never';
  readonly fix?: boolean;
}

export function addCheck(program: Command): void {
  withPaths(program.command('check').description('report findings'))
    .addOption(formatOption('text', 'json'))
    .addOption(new Option('--fail-on <severity>', 'exit with 1 on findings at or above this').choices(['error', 'warning', 'never']).default('error'))
    .option('--fix', 'apply the fixes that cannot change what is exempt')
    .action(async (paths: string[], options: CheckOptions) => {
      process.exitCode = await check(paths, options);
    });
}

async function check(paths: readonly string[], options: CheckOptions): Promise<ExitCode> {
  if (options.fix && paths.includes('-')) throw new UsageError('--fix changes files, so it cannot take standard input.');
  const { snapshot: loaded, targets } = await loadWorkspace(paths, options);
  requireValidConfig(loaded, targets);
  const { snapshot, fixed } = options.fix ? fixFiles(loaded, targets) : { snapshot: loaded, fixed: 0 };
  const results = [...new Set([...targets, ...snapshot.renderings.failures.keys()])].map((path, index) => {
    if (index % 50 === 0) progress(`Checking file ${index + 1} of ${targets.length}`);
    return checkFile(snapshot, path);
  });
  endProgress();
  const findings = results.flatMap((result) => result.findings);
  if (options.format === 'json') printJson(findingsAsJson(findings));
  else print(findingsAsText(findings));

  const checked = targets.filter((path) => snapshot.files.get(path)?.docs.length).length;
  const ignored = results.flatMap((result) => result.ignored).length;
  const extras = [ignored > 0 ? ` ${ignored} ignored by comments.` : '', fixed > 0 ? ` ${fixed} fixed.` : ''].join('');
  if (checked === 0) note('Nothing to check: found no Kubernetes manifest, policy or exception.');
  else if (options.format === 'text' || extras) note(`${tally(findings)} in ${count(checked, 'file')}.${extras}`);
  return findings.some((finding) => fails(finding, options)) ? EXIT.failed : EXIT.fine;
}

function fails({ severity }: Finding, { failOn }: CheckOptions): boolean {
  return failOn !== 'never' && (severity === 'error' || severity === failOn);
}
