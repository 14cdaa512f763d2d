import { createInterface } from 'node:readline';
import type { Suggestion } from '../../analysis/suggest';
import { suggestFromDenial } from '../../analysis/suggest/denial';
import { UnusableMessage } from '../../analysis/suggest/denial/denial';
import type { Question } from '../../analysis/suggest/denial/questions';
import type { Records } from '../../analysis/suggest/draft';
import { corePath, readSource } from '../../host/files';
import type { Cluster } from '../../model/cluster';
import { UsageError } from '../exit';
import { readStandardInput } from '../load';
import { plain } from '../output/terminal';

export interface DenialOptions {
  readonly fromDenial?: string;
  readonly for?: string;
  readonly namespace?: string;
  readonly image?: readonly string[];
}

interface Prompt {
  /** Empty if the input ends first. */
  ask(question: Question): Promise<string>;
  close(): void;
}

export async function readMessage(
  paths: readonly string[],
  { fromDenial: file, image, namespace }: DenialOptions,
): Promise<string | undefined> {
  if (file === undefined && (image ?? namespace) !== undefined)
    throw new UsageError('--image and --namespace go with --from-denial.');
  if (file === '-' && paths.includes('-'))
    throw new UsageError('Standard input can hold the denial or the manifests, not both.');
  if (file === undefined) return undefined;
  return (file === '-' ? await readStandardInput() : readSource(corePath(file))).text;
}

/** Answers come from the flags, then from the person at the terminal. */
export async function fromDenial(
  message: string,
  home: Cluster,
  options: DenialOptions,
  records: Records,
): Promise<Suggestion> {
  const images = (options.image ?? []).map((text) => text.split('='));
  const unlabelled = images.flatMap((parts) => (parts.length === 1 ? parts : []));
  const labelled = images.flatMap(([container = '', image]) =>
    image === undefined ? [] : [[container, image] as const],
  );
  const answers: Record<string, string | undefined> = {
    ...Object.fromEntries(labelled),
    for: options.for,
    namespace: options.namespace,
  };
  const prompt = options.fromDenial === '-' ? undefined : terminalPrompt();
  try {
    for (;;) {
      const result = attempt(() => suggestFromDenial(message, home, answers, records));
      if (!Array.isArray(result)) return result;
      for (const { key } of result.filter(isForImage)) answers[key] = unlabelled.shift();
      const open = result.filter(({ key }) => answers[key] === undefined);
      for (const [index, question] of open.entries()) {
        answers[question.key] = await prompt?.ask(question);
        if (!answers[question.key])
          throw new UsageError(
            open
              .slice(index)
              .map((each) => `${each.text} Pass ${flagFor(each)}.`)
              .join(' '),
          );
      }
    }
  } finally {
    prompt?.close();
  }
}

function attempt<T>(run: () => T): T {
  try {
    return run();
  } catch (error) {
    throw error instanceof UnusableMessage ? new UsageError(error.message) : error;
  }
}

function isForImage({ key }: Question): boolean {
  return key !== 'for' && key !== 'namespace';
}

function flagFor(question: Question): string {
  const { key, placeholder } = question;
  if (key === 'namespace') return '--namespace NAMESPACE, or --for KIND/NAMESPACE/NAME';
  return isForImage(question) ? `--image '${key}=${placeholder}'` : `--for ${placeholder}`;
}

/** One reader serves every question, or lines that are pasted ahead would be lost. The terminal edits them itself. */
function terminalPrompt(): Prompt | undefined {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  const reader = createInterface({ input: process.stdin });
  const lines = reader[Symbol.asyncIterator]();
  return {
    async ask({ text, placeholder }) {
      process.stderr.write(`${plain(text)}\n${placeholder}: `);
      const line = await lines.next();
      if (!line.done) return line.value.trim();
      process.stderr.write('\n');
      return '';
    },
    close: () => reader.close(),
  };
}
