import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { deployment, EXCEPTION, KYVERNO, MISSPELT } from '../editor/fixtures';
import { writeFiles } from '../editor/folder';
import { Random } from '../support/random';
import { positionOf, startClient } from './client';

const TYPO = ['schema-unknown-key'];
const OTHER_IMAGE = deployment('agent', 'example.com/other:1.4');

describe('diagnostics', () => {
  it('serves an untitled document to a client with no folder and no capabilities', async () => {
    const client = await startClient({}, { folders: [] });
    client.open('untitled:Untitled-1', MISSPELT);
    await client.shows('untitled:Untitled-1').toEqual(TYPO);
    const [diagnostic] = client
      .latest('untitled:Untitled-1')
      .diagnostics.filter((each) => each.severity === 1);
    expect(diagnostic.range.start).toEqual(positionOf(MISSPELT, 'podsecurity'));
    expect(existsSync(fileURLToPath(diagnostic.codeDescription.href))).toBe(true);
    client.close('untitled:Untitled-1');
    await expect.poll(() => client.latest('untitled:Untitled-1').diagnostics).toEqual([]);
  });

  it('counts UTF-16 units, with CRLF and an incremental edit', async () => {
    const text = EXCEPTION.replace('[delta]', '["🦀", 7]').replaceAll('\n', '\r\n');
    const client = await startClient({ 'a.yaml': text });
    client.open('a.yaml');
    await client.shows('a.yaml').toContain('schema-wrong-type');
    const { range } = client.latest('a.yaml').diagnostics.find(({ code }) => code === 'schema-wrong-type');
    expect(range.start).toEqual(positionOf(text, '7]'));
    client.change('a.yaml', 'delta', range);
    await client.shows('a.yaml').not.toContain('schema-wrong-type');
  });

  it('answers the last version of a burst, and the edited file first', async () => {
    const client = await startClient(KYVERNO, { initializationOptions: { showsViews: true } });
    await client.settled();
    client.open('exception.yaml');
    client.open('workload.yaml');
    for (const name of ['exception.yaml', 'workload.yaml'])
      await expect.poll(() => client.latest(name)?.version).toBe(1);
    await client.shows('exception.yaml').toEqual([]);
    const before = client.published.length;
    for (let index = 0; index < 50; index++) client.change('workload.yaml', `${deployment()}# ${index}\n`);
    const version = client.change('workload.yaml', OTHER_IMAGE);
    await client.shows('exception.yaml').not.toEqual([]);
    expect(client.latest('workload.yaml').version).toBe(version);
    expect(client.published[before].uri).toBe(client.uriOf('workload.yaml'));
  });

  it('follows an edit into a closed file, and back when the edit is dropped', async () => {
    const client = await startClient(KYVERNO);
    client.open('workload.yaml', OTHER_IMAGE);
    await client.shows('exception.yaml').toHaveLength(1);
    const related = client
      .latest('exception.yaml')
      .diagnostics.flatMap((each) => each.relatedInformation ?? []);
    expect(related.map(({ location }) => location.uri)).toContain(client.uriOf('workload.yaml'));
    client.close('workload.yaml');
    await client.shows('exception.yaml').toEqual([]);
  });

  it('leaves nothing on a file that is deleted, moved with its folder, ignored or excluded', async () => {
    const names = ['deleted.yaml', 'old/moved.yaml', 'ignored.yaml', 'excluded.yaml'];
    const client = await startClient(
      Object.fromEntries(names.map((name, index) => [name, MISSPELT.replace('agent', `a${index}`)])),
    );
    for (const name of names) await client.shows(name).toEqual(TYPO);
    const steps = {
      'deleted.yaml': () => (rmSync(join(client.root, 'deleted.yaml')), ['deleted.yaml']),
      'old/moved.yaml': () => (
        renameSync(join(client.root, 'old'), join(client.root, 'new')),
        ['old', 'new']
      ),
      'ignored.yaml': () => (writeFiles(client.root, { '.gitignore': 'ignored.*' }), ['.gitignore']),
      'excluded.yaml': () => (
        writeFiles(client.root, { '.carveout.yaml': 'version: 1\nexclude: [excluded.yaml]' }),
        ['.carveout.yaml']
      ),
    };
    for (const [name, change] of Object.entries(steps)) {
      client.noticed(...change());
      await expect.poll(() => client.latest(name).diagnostics).toEqual([]);
    }
    await client.shows('new/moved.yaml').toEqual(TYPO);
  });

  it('takes in a branch switch of thousands of files', async () => {
    const client = await startClient({ 'a.yaml': MISSPELT });
    await client.shows('a.yaml').toEqual(TYPO);
    const many = Array.from({ length: 3000 }, (_, index) => [
      `d${index % 30}/${index}.yaml`,
      `a: ${index}\n`,
    ]);
    const files = {
      ...Object.fromEntries(many),
      'a.yaml': EXCEPTION,
      'z.yaml': MISSPELT.replace('agent', 'z'),
    };
    writeFiles(client.root, files);
    client.noticed(...Object.keys(files));
    await client.shows('z.yaml').toEqual(TYPO);
    await client.shows('a.yaml').toEqual([]);
  });

  it('ends a series of random edits with the findings of a fresh start', async () => {
    const random = new Random(7);
    const texts = { ...KYVERNO };
    const options = { initializationOptions: { showsViews: true } };
    const edited = await startClient(KYVERNO, options);
    const names = Object.keys(texts);
    for (const name of names) edited.open(name);
    for (let step = 0; step < 300; step++) {
      const name = random.pick(names);
      const text = random.chance(0.3) ? KYVERNO[name] : texts[name];
      const at = random.between(0, text.length);
      const inserted = random.pick(['', '\n', ': ', '- ', '[', '"', '{{ x }}', '*', '---\n']);
      edited.change(
        name,
        (texts[name] = text.slice(0, at) + inserted + text.slice(at + random.between(0, 4))),
      );
      const position = { line: random.between(0, 20), character: random.between(0, 30) };
      const range = { start: position, end: position };
      const feature = random.pick([
        'completion',
        'hover',
        'codeAction',
        'codeLens',
        'definition',
        'inlayHint',
      ]);
      await edited.ask(feature, name, { position, range, context: { diagnostics: [] } });
    }
    const fresh = await startClient(texts, options);
    await fresh.settled();
    const shown = (client) =>
      names.map((name) =>
        (client.latest(name)?.diagnostics ?? []).map(({ code, range }) => ({ code, range })),
      );
    expect(shown(fresh).flat()).not.toEqual([]);
    await expect.poll(() => shown(edited)).toEqual(shown(fresh));
  });
});

describe('folders and settings', () => {
  const files = { 'a/x.yaml': MISSPELT, 'b/x.yaml': MISSPELT };

  it('asks for the settings of each folder, and again when they change', async () => {
    let silenced = '/a';
    const settings = (uri) => ({ engines: [], rules: uri?.endsWith(silenced) ? { [TYPO[0]]: 'off' } : {} });
    const client = await startClient(files, {
      folders: ['a', 'b'],
      capabilities: { workspace: { configuration: true } },
      settings,
    });
    client.open('a/x.yaml');
    await client.shows('a/x.yaml').toEqual([]);
    await client.shows('b/x.yaml').toEqual(TYPO);
    silenced = '/b';
    client.notify('workspace/didChangeConfiguration', { settings: null });
    await client.shows('a/x.yaml').toEqual(TYPO);
    await client.shows('b/x.yaml').toEqual([]);
  });

  it('takes settings that are sent unasked', async () => {
    const client = await startClient(files, { folders: ['a'] });
    await client.shows('a/x.yaml').toEqual(TYPO);
    client.notify('workspace/didChangeConfiguration', {
      settings: { carveout: { rules: { [TYPO[0]]: 'hint' } } },
    });
    await client.shows('a/x.yaml').toEqual([]);
  });

  it('follows folders as they come and go', async () => {
    const client = await startClient(files, { folders: ['a'] });
    await client.shows('a/x.yaml').toEqual(TYPO);
    const [removed, added] = ['a', 'b'].map((name) => [{ name, uri: client.uriOf(name) }]);
    client.notify('workspace/didChangeWorkspaceFolders', { event: { added, removed } });
    await client.shows('b/x.yaml').toEqual(TYPO);
    await client.shows('a/x.yaml').toEqual([]);
  });

  it("keeps one folder's exception from another's workload", async () => {
    const client = await startClient(
      { 'a/e.yaml': EXCEPTION, 'b/w.yaml': deployment(), 'b/p.yaml': KYVERNO['policy.yaml'] },
      { folders: ['a', 'b'] },
    );
    await expect
      .poll(async () => (await client.ask('codeLens', 'b/w.yaml'))?.map(({ command }) => command.title))
      .toEqual(['denied: Capabilities']);
  });

  it('reads the configuration above a file that is in no folder', async () => {
    const client = await startClient(
      { ...files, '.carveout.yaml': `version: 1\nrules: { ${TYPO[0]}: hint }` },
      { folders: [] },
    );
    client.open('a/x.yaml');
    await client.shows('a/x.yaml').toEqual([]);
    expect(client.latest('a/x.yaml').diagnostics.map(({ code }) => code)).toContain(TYPO[0]);
  });
});
