import { InvalidArgumentError, Option, type Command } from 'commander';
import { formatOption, parseDate, withPaths } from '../options';
import { suggest, type SuggestOptions } from '../suggest';

export function addSuggest(program: Command): void {
  withPaths(program.command('suggest').description('write the narrowest exception for a blocked workload'))
    .option('--for <kind/namespace/name>', 'the workload; KIND/NAME for a cluster-scoped object')
    .addOption(new Option('--all', 'answer every denied workload').conflicts(['for', 'fromDenial']))
    .addOption(new Option('--write', 'put the exceptions in the repository').conflicts('fromDenial'))
    .option('--from-denial <file>', 'start from a denial or a policy report, or - for standard input')
    .option(
      '--image <[container=]image>',
      'an image that the denial lacks, such as containers[0]=nginx:1.27 (repeatable)',
      addImage,
    )
    .option('--namespace <name>', 'the namespace, where the denial lacks it')
    .option('--cluster <name>', 'the cluster, where the files form several')
    .option('--reason <text>', 'why the exception is needed')
    .option('--owner <text>', 'who answers for it')
    .option('--ticket <text>', 'where it was approved')
    .option('--expires <date>', 'its last day, as YYYY-MM-DD', parseDate)
    .addOption(formatOption('text', 'json'))
    .action(async (paths: string[], options: SuggestOptions) => {
      process.exitCode = await suggest(paths, options);
    });
}

function addImage(text: string, earlier: readonly string[] = []): string[] {
  if (!/^([^\s=]+=)?[^\s=*?]+$/.test(text))
    throw new InvalidArgumentError('Write the image as the manifest does, without wildcards.');
  return [...earlier, text];
}
