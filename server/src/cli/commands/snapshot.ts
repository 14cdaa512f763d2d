import { InvalidArgumentError, type Command } from 'commander';
import { ProgramFailure } from '../../host/program';
import { takeSnapshot } from '../../host/snapshot';
import { Kubectl } from '../../host/snapshot/kubectl';
import { writeAtomically } from '../../host/write';
import { count } from '../../model/wording';
import { UsageError } from '../exit';
import { note, progress } from '../output/terminal';
import { refuseToReplace } from '../replace';

interface SnapshotOptions {
  readonly save: string;
  readonly context?: string;
  readonly namespace?: readonly string[];
}

export function addSnapshot(program: Command): void {
  program
    .command('snapshot')
    .description('read the running cluster once, for --snapshot; it only gets and lists, and reads no Secret')
    .requiredOption('--save <file>', 'the file to write')
    .option('--context <name>', "the kubeconfig's context, in place of the current one")
    .option('-n, --namespace <name>', 'read the workloads of only this namespace (repeatable)', addNamespace)
    .action(snapshot);
}

function addNamespace(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(',');
  if (!names.every((name) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(name)))
    throw new InvalidArgumentError("Write a namespace's name, without wildcards.");
  return [...earlier, ...names];
}

async function snapshot({ save, context, namespace = [] }: SnapshotOptions): Promise<void> {
  if (save === '' || context === '') throw new UsageError('An option is empty. Is a variable not set?');
  refuseToReplace(save, 'snapshot');
  try {
    const kubectl = await Kubectl.of(context);
    note(`Reading context ${kubectl.context} at ${kubectl.server}.`);
    const { text, objects, foldedPods, gaps } = await takeSnapshot(kubectl, namespace, progress);
    writeAtomically(save, text);
    for (const gap of gaps)
      note(
        `Gap: listing ${gap.resource}${gap.namespace === undefined ? '' : ` in ${gap.namespace}`} is forbidden, so the snapshot says nothing of them.`,
      );
    note(
      `Saved ${count(objects, 'object')} to ${save}, with ${count(foldedPods, 'Pod')} folded into controllers.`,
    );
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    throw new UsageError(`Cannot take the snapshot, and wrote nothing. ${error.message}`);
  }
}
