import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeFiles } from '../editor/folder';
import { startClient } from '../lsp/client';
import { Random } from '../support/random';
import { nextChange } from './editing';
import { seeds } from './fuzz';
import { editableWorkspace } from './material';

const FEATURES = ['completion', 'hover', 'codeLens', 'definition', 'codeAction'];

function onScreen(client: Awaited<ReturnType<typeof startClient>>) {
  const latest = new Map(client.published.map(({ uri, diagnostics }) => [uri, diagnostics]));
  const shown = [...latest]
    .filter(([, diagnostics]) => diagnostics.length > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.parse(JSON.stringify(shown).replaceAll(client.uriOf('.'), ''));
}

it.each(seeds(2))(
  'the server ends typing, saving and moving as a fresh one starts (seed %i)',
  async (seed) => {
    const random = new Random(seed);
    const original = editableWorkspace(random);
    const files = { ...original };
    const client = await startClient(files);
    const open = new Set<string>();
    for (let step = 0; step < 25; step++) {
      for (const [name, typed] of Object.entries(nextChange(files, original, random))) {
        // What an editor can save and read back.
        const text = typed && Buffer.from(typed.replaceAll('\0', '')).toString();
        if (text === undefined) {
          if (open.delete(name)) client.close(name);
          rmSync(join(client.root, name), { force: true });
          Reflect.deleteProperty(files, name);
        } else {
          if (open.has(name)) client.change(name, text);
          else if (random.chance(0.5) && open.add(name)) client.open(name, text);
          writeFiles(client.root, { [name]: (files[name] = text) });
        }
        client.noticed(name);
        if (!open.has(name)) continue;
        const position = { line: random.between(0, 30), character: random.between(0, 20) };
        const range = { start: position, end: position };
        await client.ask(random.pick(FEATURES), name, { position, range, context: { diagnostics: [] } });
      }
    }
    const fresh = await startClient(files, { initializationOptions: { showsViews: true } });
    await fresh.settled();
    await expect.poll(() => onScreen(client)).toEqual(onScreen(fresh));
  },
);
