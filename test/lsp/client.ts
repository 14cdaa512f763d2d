import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { createProtocolConnection } from 'vscode-languageserver/node';
import { makeFolder } from '../editor/folder';
import { REPOSITORY } from '../support/programs';

interface Options {
  /** The workspace folders, below the temporary one. */
  folders?: string[];
  capabilities?: object;
  initializationOptions?: object;
  /** Answers `workspace/configuration`. */
  settings?: (scopeUri: string | undefined) => unknown;
  env?: NodeJS.ProcessEnv;
}

/** The built server on a temporary folder of these files, spoken to over stdio until the test ends. */
export async function startClient(files: Record<string, string>, options: Options = {}) {
  const { folders = ['.'], capabilities = {}, initializationOptions, settings, env } = options;
  const root = makeFolder(files);
  const server = spawn(process.execPath, [join(REPOSITORY, 'dist/carveout.js'), 'lsp', '--stdio'], { env });
  const connection = createProtocolConnection(server.stdout, server.stdin);
  const uriOf = (name: string) => (/^\w{2,}:/.test(name) ? name : pathToFileURL(join(root, name)).href);
  const published: any[] = [];
  const received: { method: string; params: any }[] = [];
  const versions = new Map<string, number>();
  const methods = ['window/logMessage', 'window/showMessage', 'carveout/settled', '$/progress'];
  for (const method of methods)
    connection.onNotification(method, (params: any) => void received.push({ method, params }));
  connection.onNotification('textDocument/publishDiagnostics', (params: any) => void published.push(params));
  connection.onRequest('workspace/configuration', ({ items }: any) =>
    items.map((item: any) => settings?.(item.scopeUri)),
  );
  connection.onRequest('client/registerCapability', () => null);
  connection.onRequest('window/workDoneProgress/create', () => null);
  connection.listen();
  onTestFinished(() => {
    connection.dispose();
    server.kill();
    rmSync(root, { recursive: true, force: true });
    expect(received.filter(({ method }) => method === 'window/logMessage')).toEqual([]);
  });

  const request = (method: string, params?: object): Promise<any> => connection.sendRequest(method, params);
  const notify = (method: string, params: object) => void connection.sendNotification(method, params);
  const workspaceFolders = folders.map((name) => ({ name, uri: uriOf(name) }));
  await request('initialize', {
    processId: null,
    rootUri: null,
    workspaceFolders,
    capabilities,
    initializationOptions,
  });
  notify('initialized', {});

  const latest = (name: string) => published.findLast(({ uri }) => uri === uriOf(name));
  /** The rules of the errors and warnings on screen; undefined before the first word on the file. */
  const problems = (name: string) =>
    latest(name)
      ?.diagnostics.filter((each: any) => each.severity <= 2)
      .map((each: any) => each.code);
  return {
    root,
    server,
    published,
    received,
    uriOf,
    request,
    notify,
    latest,
    shows: (name: string) => expect.poll(() => problems(name)),
    /** Waits until every file has been checked once. Only a client with `showsViews` is told. */
    settled: () => expect.poll(() => received.map(({ method }) => method)).toContain('carveout/settled'),
    open(name: string, text = files[name], languageId = 'yaml') {
      versions.set(name, 1);
      notify('textDocument/didOpen', { textDocument: { uri: uriOf(name), languageId, version: 1, text } });
    },
    change(name: string, text: string, range?: object) {
      const version = versions.set(name, versions.get(name)! + 1).get(name);
      notify('textDocument/didChange', {
        textDocument: { uri: uriOf(name), version },
        contentChanges: [{ text, range }],
      });
      return version;
    },
    close: (name: string) => notify('textDocument/didClose', { textDocument: { uri: uriOf(name) } }),
    noticed: (...names: string[]) =>
      notify('workspace/didChangeWatchedFiles', {
        changes: names.map((name) => ({ uri: uriOf(name), type: 2 })),
      }),
    ask: (feature: string, name: string, params: object = {}) =>
      request(`textDocument/${feature}`, { textDocument: { uri: uriOf(name) }, ...params }),
  };
}

/** Where `word` first starts. */
export function positionOf(text: string, word: string) {
  const lines = text.slice(0, text.indexOf(word)).split('\n');
  return { line: lines.length - 1, character: lines.at(-1)!.length };
}
