import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, type Client, type Server } from './client';
import { exception } from './inputs';
import { cpuOf, medianOf, memoryOf, timed } from './measure';

const SMALL = exception('probe', 'telemetry');
const LARGE = Array.from({ length: 125 }, (_, index) => exception(`probe${index}`, 'telemetry')).join(
  '---\n',
);
const CONTROL_NAME = [32, 19] as const;
const EDITS = 12;

/** A misspelt control, which both servers report, in the middle of the text. */
function withTypo(text: string) {
  const at = text.indexOf('Capabilities', text.length / 2);
  return `${text.slice(0, at)}Capabilitees${text.slice(at + 'Capabilities'.length)}`;
}

const hasError = (diagnostics: any[]) =>
  diagnostics.some(({ message }) => /Capabilitees|not accepted/.test(message));

export async function openWithTypo(client: Client, name: string, text: string) {
  await Promise.all([client.published(name, hasError), client.open(name, withTypo(text))]);
}

/** Resends the whole text, fixing and remaking the typo, and waits each time for the matching diagnostics. */
export async function editRepeatedly(
  client: Client,
  name: string,
  text: string,
  pause: () => Promise<void> = async () => {},
) {
  const before = cpuOf(client.pid);
  const latency = await medianOf(EDITS, async (round) => {
    await pause();
    const broken = round % 2 === 1;
    return timed(() =>
      Promise.all([
        client.published(name, (found) => hasError(found) === broken),
        client.change(name, broken ? withTypo(text) : text),
      ]),
    );
  });
  return { latency, cpu: (cpuOf(client.pid) - before) / EDITS };
}

export function timeStart(server: Server, folder: string) {
  let client: Client;
  return timed(async () =>
    openWithTypo((client = await connect(server, folder)), 'small.yaml', SMALL),
  ).finally(() => client.stop());
}

export async function measureEditing(server: Server, folder: string) {
  const client = await connect(server, folder);
  await openWithTypo(client, 'small.yaml', SMALL);
  await client.idle();
  const small = await editRepeatedly(client, 'small.yaml', SMALL);
  const completion = await medianOf(11, () => timed(() => client.complete('small.yaml', ...CONTROL_NAME)));
  await openWithTypo(client, 'large.yaml', LARGE);
  await client.idle();
  const large = await editRepeatedly(client, 'large.yaml', LARGE);
  const largeCompletion = await medianOf(11, () =>
    timed(() => client.complete('large.yaml', ...CONTROL_NAME)),
  );
  const memory = memoryOf(client.pid);
  client.stop();
  return { edit: small.latency, largeEditCpu: large.cpu, completion, largeCompletion, memory };
}

/** Edits one exception of a folder that `repository` wrote. */
export async function measureEditIn(server: Server, folder: string) {
  const name = 'team5/app50/exception.yaml';
  const text = readFileSync(join(folder, name), 'utf8');
  const client = await connect(server, folder);
  await openWithTypo(client, name, text);
  await client.idle();
  const { latency } = await editRepeatedly(client, name, text, client.idle);
  const memory = memoryOf(client.pid, 'VmHWM');
  client.stop();
  return { latency, memory };
}
