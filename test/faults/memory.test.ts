import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { Folder } from '../../server/src/lsp/folder';
import type { SourceFile } from '../../server/src/model/document';
import { REPOSITORY } from '../support/programs';
import { AGENT, AGENT_EXCEPTION, POLICY } from '../support/samples';
import { readFolder, ROOT, TODAY, type Files } from '../support/workspace';
import { CHART, CLUSTERS, longFile, OVERLAYS } from './material';

const KEYSTROKES = 20;
/** The graph keeps a few expansions of each unit, and V8 may hold a value or two while it compiles. */
const MOST_KEPT = 8;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const WORKSPACES: Record<string, Files> = {
  'plain files': { 'policy.yaml': POLICY, 'agent.yaml': `${AGENT}---\n${AGENT_EXCEPTION}` },
  'a file of many documents': longFile(),
  'a chart': CHART,
  overlays: OVERLAYS,
  'named clusters': CLUSTERS,
  'a Flux repository': readFolder(join(REPOSITORY, 'examples/6-flux-fleet/before')),
};

/** Types at the end of one file, and returns each text that the file had. */
function typeIn(folder: Folder, files: Files, name: string) {
  return Array.from({ length: KEYSTROKES }, (_, index) => {
    const source: SourceFile = { path: `${ROOT}/${name}`, text: `${files[name]}# ${index}\n` };
    folder.setOpen(source.path, source);
    folder.findingsWhileTyping(source.path);
    if (index % 2 === 1) for (const other of Object.keys(files)) folder.findingsOf(`${ROOT}/${other}`);
    return new WeakRef(source);
  });
}

it.each(Object.entries(WORKSPACES))('typing in %s keeps only the last few texts', async (_, files) => {
  const folder = new Folder(ROOT, () => TODAY);
  for (const [name, text] of Object.entries(files))
    folder.setSaved(`${ROOT}/${name}`, { path: `${ROOT}/${name}`, text });
  const kept: Record<string, number[]> = {};
  for (const name of Object.keys(files)) {
    const texts = typeIn(folder, files, name);
    // A weak reference holds on until the turn ends.
    await nextTurn();
    collectGarbage();
    const alive = texts.flatMap((text, index) => (text.deref() ? index : []));
    expect(alive).toContain(KEYSTROKES - 1);
    if (alive.length > MOST_KEPT) kept[name] = alive;
  }
  expect(kept).toEqual({});
});
