import { Option, type Command } from 'commander';
import {
  baselineText,
  compareWithBaseline,
  entriesOfOtherFiles,
  type Comparison,
} from '../../analysis/baseline';
import { corePath, readSource, statIfAny } from '../../host/files';
import { writeAtomically } from '../../host/write';
import type { Finding } from '../../model/finding';
import { count } from '../../model/wording';
import { checkFile } from '../../rules/run';
import type { Snapshot } from '../../workspace/snapshot';
import { parseStored } from '../../workspace/stored';
import { EXIT, UsageError, type ExitCode } from '../exit';
import { fixFiles } from '../fix';
import { loadAsDeployed, requireValidConfig } from '../load';
import { formatOption, withPaths, type WorkspaceOptions } from '../options';
import { findingsAsJson, findingsAsText, tally } from '../output/findings';
import { findingsAsWorkflowCommands } from '../output/github';
import { findingsAsCodeQuality } from '../output/gitlab';
import { findingsAsSarif } from '../output/sarif';
import { endProgress, note, print, printJson, progress } from '../output/terminal';
import { noteUnread, unreadAsJson } from '../output/unread';
import { refuseToReplace } from '../replace';

interface CheckOptions extends WorkspaceOptions {
  readonly format: 'text' | 'json' | 'sarif' | 'github' | 'gitlab';
  readonly failOn: 'error' | 'warning' | 'never';
  readonly fix?: boolean;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

export function addCheck(program: Command): void {
  withPaths(program.command('check').description('report findings'))
    .addOption(formatOption('text', 'json', 'sarif', 'github', 'gitlab'))
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on findings at or above this')
        .choices(['error', 'warning', 'never'])
        .default('error'),
    )
    .option('--fix', 'apply the fixes that cannot change what is exempt')
    .option('--baseline <file>', 'report only the findings that this file does not list')
    .addOption(
      new Option('--write-baseline <file>', "accept today's findings, and list them in this file").conflicts(
        'baseline',
      ),
    )
    .action(async (paths: string[], options: CheckOptions) => {
      process.exitCode = await check(paths, options);
    });
}

async function check(paths: readonly string[], options: CheckOptions): Promise<ExitCode> {
  if (options.fix && paths.includes('-'))
    throw new UsageError('--fix changes files, so it cannot take standard input.');
  const applyBaseline = baselineStep(options);
  const { snapshot: loaded, targets } = await loadAsDeployed(paths, options);
  requireValidConfig(loaded, options.writeBaseline === undefined ? targets : []);
  const { snapshot, fixed } = options.fix ? await fixFiles(loaded, targets) : { snapshot: loaded, fixed: 0 };
  const failed = snapshot.askedUnits.flatMap(({ unit, expansion }) =>
    expansion.renderFailure === undefined ? [] : unit.at.file.path,
  );
  const files = [...new Set([...targets, ...failed, ...snapshot.lives.map(({ file }) => file.path)])];
  const results = files.map((path, index) => {
    if (index % 50 === 0) progress(`Checking file ${index + 1} of ${targets.length}`);
    return checkFile(snapshot, path);
  });
  endProgress();
  const all = results.flatMap((result) => result.findings);
  const { fresh: findings, grown, gone } = applyBaseline(all, snapshot, files);
  printFindings(findings, snapshot, options);

  const checked =
    targets.filter((path) => snapshot.files.get(path)?.docs.length).length + snapshot.lives.length;
  const extras = Object.entries({
    'ignored by comments': results.flatMap((result) => result.ignored).length,
    fixed,
    'in the baseline': all.length - findings.length,
    'worse than the baseline lists': grown,
    'of the baseline gone; --write-baseline drops them': gone,
  }).flatMap(([what, amount]) => (amount > 0 ? ` ${amount} ${what}.` : []));
  if (checked === 0) note('Nothing to check: found no Kubernetes manifest, policy or exception.');
  else if (['text', 'github'].includes(options.format) || extras.length > 0)
    note(`${tally(findings)} in ${count(checked, 'file')}.${extras.join('')}`);
  const { hasLocal } = noteUnread(snapshot.unread);
  if (findings.some((finding) => fails(finding, options))) return EXIT.failed;
  return hasLocal && options.failOn !== 'never' ? EXIT.unknown : EXIT.fine;
}

/** A file that will not do is refused now, before `--fix` changes anything. */
function baselineStep({
  baseline,
  writeBaseline,
}: CheckOptions): (findings: readonly Finding[], snapshot: Snapshot, files: readonly string[]) => Comparison {
  if (baseline !== undefined) {
    const source = readSource(corePath(baseline));
    parseStored(source, 'baseline');
    return (findings, snapshot, files) => compareWithBaseline(source, findings, snapshot, files);
  }
  if (writeBaseline === undefined) return (fresh) => ({ fresh, grown: 0, gone: 0 });
  const earlier = refuseToReplace(writeBaseline, 'baseline');
  return (findings, snapshot, files) => {
    const kept = earlier
      ? entriesOfOtherFiles(earlier, snapshot, files, (path) => statIfAny(path) !== undefined)
      : [];
    writeAtomically(writeBaseline, baselineText(findings, snapshot, corePath(writeBaseline), kept));
    const others = kept.reduce((sum, entry) => sum + entry.count, 0);
    const rest = others > 0 ? `, and kept ${others} of files that were not checked` : '';
    note(`Wrote ${count(findings.length, 'finding')} to ${writeBaseline}${rest}.`);
    return { fresh: [], grown: 0, gone: 0 };
  };
}

function printFindings(findings: readonly Finding[], snapshot: Snapshot, { format }: CheckOptions): void {
  if (format === 'json') printJson({ ...findingsAsJson(findings), unread: unreadAsJson(snapshot.unread) });
  else if (format === 'sarif') printJson(findingsAsSarif(findings, snapshot));
  else if (format === 'gitlab') printJson(findingsAsCodeQuality(findings, snapshot));
  else print(format === 'github' ? findingsAsWorkflowCommands(findings) : findingsAsText(findings, snapshot));
}

function fails({ severity }: Finding, { failOn }: CheckOptions): boolean {
  return failOn !== 'never' && (severity === 'error' || severity === failOn);
}
