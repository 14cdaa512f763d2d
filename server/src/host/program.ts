import { spawn } from 'node:child_process';
import { delimiter, isAbsolute, join } from 'node:path';
import { statIfAny } from './files';
import { onInterrupt } from './interrupts';

const TIME_LIMIT_MS = 20_000;
const OUTPUT_LIMIT = 256 * 1024 * 1024;

interface RunOptions {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly signal?: AbortSignal;
  readonly timeLimitMs?: number;
  /** What to leave out of the program's complaint. */
  readonly noise?: RegExp;
}

export class ProgramFailure extends Error {}

/** Only absolute PATH entries count, so that a repository cannot supply the program. */
export function findProgram(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, file))
    .find((path) => statIfAny(path)?.isFile());
}

/** Runs a program with no shell and gives its output. Rejects with a `ProgramFailure` that names the cause. */
export function runProgram(name: string, args: readonly string[], options: RunOptions): Promise<Buffer> {
  const { cwd, env, input, signal, noise = '', timeLimitMs = TIME_LIMIT_MS } = options;
  const program = findProgram(name);
  if (!program) return Promise.reject(new ProgramFailure(`${name} is not on the PATH.`));
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, signal, killSignal: 'SIGKILL', windowsHide: true });
    child.on(
      'close',
      onInterrupt(() => child.kill('SIGKILL')),
    );
    const [output, errors]: [Buffer[], Buffer[]] = [[], []];
    let size = 0;
    const fail = (message: string): void => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      // Its own children may hold the pipes open.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      reject(new ProgramFailure(message));
    };
    const timer = setTimeout(
      () => fail(`${name} did not finish within ${timeLimitMs / 1000} s.`),
      timeLimitMs,
    );
    const gather = (into: Buffer[]) => (chunk: Buffer) => {
      into.push(chunk);
      if ((size += chunk.length) > OUTPUT_LIMIT) fail(`${name} printed more than the limit of 256 MB.`);
    };
    child.stdout.on('data', gather(output));
    child.stderr.on('data', gather(errors));
    child.on('error', (error) => fail(`${name} could not run: ${error.message}`));
    child.on('close', (code) => {
      clearTimeout(timer);
      if (code === 0) resolve(Buffer.concat(output));
      else
        fail(
          complaintOf(Buffer.concat(errors).toString().replace(noise, '')) ??
            `${name} ended with code ${code}.`,
        );
    });
    child.stdin.on('error', () => undefined).end(input);
  });
}

function complaintOf(errors: string): string | undefined {
  const start = Math.max(errors.search(/^(error|fatal):/im), 0);
  const [paragraph = ''] = errors
    .slice(start)
    .trim()
    .split(/\n\s*\n/);
  return paragraph.replace(/\s+/g, ' ').slice(0, 400) || undefined;
}
