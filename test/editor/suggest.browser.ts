import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { havePrograms, REPOSITORY } from '../support/programs';
import { readFolder } from '../support/workspace';
import { makeFolder } from './folder';
import { VSIX } from './package';
import { chooseAction, clickLine, keepPicture, lens, openPanel, runCommand } from './page';
import { startWorkbench, type Workbench } from './workbench';

const LESSON = join(REPOSITORY, 'examples/1-root-agent/before');
const DENIAL =
  'admission webhook "pepr-uds-core.pepr.dev" denied the request: NodePort services are not allowed.';

describe.skipIf(!havePrograms('Suggestions in the editor', 'code-server', 'chromium'))('suggestions', () => {
  let workbench: Workbench;
  let folder: string;

  beforeAll(async () => {
    folder = makeFolder(readFolder(LESSON, (name) => name.endsWith('-exception.yaml')));
    workbench = await startWorkbench({ vsix: VSIX, settings: { 'editor.minimap.enabled': false } });
    await workbench.open(folder, { openFile: join(folder, 'agent.yaml') });
  });
  afterEach(({ task }) => keepPicture(workbench.page, task.name.replace(/\W+/g, '-')));
  afterAll(async () => {
    await workbench?.stop();
    rmSync(folder, { recursive: true });
  });

  it('go from the blocked root agent to a saved exception and a green panel', async () => {
    const { page } = workbench;
    await lens(page, /denied|blocked/i).waitFor();
    await clickLine(page, 'name: agent');
    await chooseAction(page, 'Write the narrowest exception');

    const preview = page.locator('.bulk-edit-panel');
    await preview.getByText('agent-exception.yaml').first().waitFor();
    const saved = join(folder, 'agent-exception.yaml');
    expect(existsSync(saved)).toBe(false);
    await preview.locator('input[type=checkbox]').first().check();
    await keepPicture(page, 'suggestion-preview');
    await preview.getByRole('button', { name: 'Apply' }).click();
    await expect
      .poll(() => existsSync(saved) && readFileSync(saved, 'utf8'))
      .toMatch(/controlName: Running as Non-root/);

    const view = await openPanel(page, 'covers 1 of 2 containers');
    await expect.poll(() => view.locator('body').innerText()).toMatch(/admitted[^]*waived[^]*passing/);
    expect(await view.locator('table').innerText()).not.toMatch(/blocked|unknown|without need/);
  });

  it('come from a denial in the clipboard, after a question', async () => {
    const { page } = workbench;
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.locator('.view-lines').first().click();
    await page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(DENIAL)})`);
    await runCommand(page, 'Write an Exception from the Denial');
    await page.getByPlaceholder('KIND/NAMESPACE/NAME').fill('Service/delta/syslog');
    await page.keyboard.press('Enter');
    await expect
      .poll(() => page.locator('.view-line').allInnerTexts())
      .toContainEqual(expect.stringContaining('^syslog$'));
  });
});
