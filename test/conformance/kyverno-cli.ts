import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface KyvernoInput {
  policies: object[];
  resources: object[];
  exceptions?: object[];
  /** A `Values` document: namespace labels and variables. */
  values?: object;
  /** A `UserInfo` document. */
  userInfo?: object;
}

export interface KyvernoResult {
  policy: string;
  rule: string;
  result: 'pass' | 'fail' | 'skip' | 'error' | 'warn';
  message: string;
  kind: string;
  namespace?: string;
  name: string;
  properties: Record<string, string>;
}

/** Runs `kyverno apply` offline, in an empty home, and returns what it printed. */
export async function kyvernoOutput(input: KyvernoInput, ...flags: string[]) {
  const folder = await mkdtemp(join(tmpdir(), 'carveout-kyverno-'));
  const fileOf = async (name: string, objects: object[]) => {
    await writeFile(
      join(folder, name),
      objects.map((object) => JSON.stringify(object)).join('\n---\n') + '\n',
    );
    return name;
  };
  try {
    const args = [
      'apply',
      await fileOf('policies.yaml', input.policies),
      '--resource',
      await fileOf('resources.yaml', input.resources),
    ];
    if (input.exceptions?.length) args.push('--exception', await fileOf('exceptions.yaml', input.exceptions));
    if (input.values) args.push('--values-file', await fileOf('values.yaml', [input.values]));
    if (input.userInfo) args.push('--userinfo', await fileOf('user.yaml', [input.userInfo]));
    const options = { cwd: folder, maxBuffer: 2 ** 30, env: { PATH: process.env.PATH, HOME: folder } };
    return await new Promise<{ stdout: string; stderr: string }>((done) =>
      execFile('kyverno', [...args, ...flags], options, (_, stdout, stderr) => done({ stdout, stderr })),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Every policy meets every resource, and a start takes a second: batch some dozens of cases a call. */
export async function kyvernoApply(input: KyvernoInput): Promise<KyvernoResult[]> {
  const { stdout, stderr } = await kyvernoOutput(input, '--policy-report', '--output-format', 'json');
  const reports = stdout.split('\n').filter((line) => line.startsWith('{'));
  if (reports.length === 0 && /error/i.test(stderr))
    throw new Error(`kyverno apply failed: ${stdout}${stderr}`);
  return reports
    .flatMap((line) => JSON.parse(line).results ?? [])
    .map(({ resources: [resource], properties = {}, ...result }) => ({ ...result, ...resource, properties }));
}
