import { chmodSync, existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { EXCEPTION, KYVERNO } from '../editor/fixtures';
import { makeFolder, writeFiles } from '../editor/folder';
import { havePrograms } from '../support/programs';
import { startClient } from './client';

const CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: agent\nversion: 1.0.0\n',
  'templates/_helpers.tpl': '{{- define "agent.image" }}example.com/agent:1.4{{ end }}\n',
  'templates/policy.yaml': KYVERNO['policy.yaml'],
  'templates/exception.yaml': EXCEPTION,
  'templates/workload.yaml': KYVERNO['workload.yaml'].replace(
    'example.com/agent:1.4',
    '{{ include "agent.image" . }}',
  ),
};

/** A `helm` that notes that it ran, and then hangs. */
function hangingHelm() {
  const folder = makeFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, { helm: `#!/bin/sh\n: > '${folder}/ran'\nexec /bin/sleep 30\n` });
  chmodSync(join(folder, 'helm'), 0o755);
  return {
    env: { ...process.env, PATH: folder + delimiter + process.env.PATH },
    ran: () => existsSync(join(folder, 'ran')),
  };
}

describe.skipIf(process.platform === 'win32')('programs', () => {
  it.each([
    ['without trust', {}, undefined],
    ['with rendering off', { trusted: true }, { render: false }],
  ])('do not run %s', async (_, options, settings) => {
    const { env, ran } = hangingHelm();
    const client = await startClient(CHART, {
      env,
      initializationOptions: { ...options, showsViews: true },
      capabilities: { workspace: { configuration: true } },
      settings: () => settings,
    });
    await client.settled();
    expect(ran()).toBe(false);
  });

  it('that hang hold up no answer, show progress and can be cancelled', async () => {
    const { env, ran } = hangingHelm();
    const capabilities = { window: { workDoneProgress: true } };
    const client = await startClient(CHART, { env, capabilities, initializationOptions: { trusted: true } });
    const reports = () =>
      client.received.filter(({ method }) => method === '$/progress').map(({ params }) => params);
    const begun = () => reports().findLast(({ value }) => value.title?.includes('rendering'));
    await expect.poll(() => ran() && begun()?.value.cancellable).toBe(true);
    expect(await client.ask('codeLens', 'templates/exception.yaml')).toHaveLength(1);
    client.notify('window/workDoneProgress/cancel', { token: begun().token });
    await expect.poll(reports).toContainEqual({ token: begun().token, value: { kind: 'end' } });
    expect(client.latest('Chart.yaml')).toBeUndefined();
  });
});

describe.skipIf(!havePrograms('Rendering in the editor', 'helm'))('in a trusted workspace', () => {
  it('a rendered chart decides what its templates leave open', async () => {
    const client = await startClient(CHART, { initializationOptions: { trusted: true } });
    const title = async () => (await client.ask('codeLens', 'templates/exception.yaml'))?.[0].command.title;
    await expect.poll(title).toBe('covers 1 of 3 containers in 1 workload');
  });
});
