/** Takes `docs/images/editor.png` in real VS Code: `npx tsx test/editor/screenshot.ts`. */
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/programs';
import { makeFolder } from './folder';
import { packageExtension } from './package';
import { openPanel, runCommand } from './page';
import { startWorkbench } from './workbench';

const SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.activityBar.location': 'hidden',
  'editor.minimap.enabled': false,
  'breadcrumbs.enabled': false,
  'editor.stickyScroll.enabled': false,
};

async function main() {
  const scratch = makeFolder();
  const folder = join(scratch, 'root-agent');
  cpSync(join(REPOSITORY, 'examples/1-root-agent/before'), folder, { recursive: true });
  const workbench = await startWorkbench({
    vsix: packageExtension(),
    settings: SETTINGS,
    viewport: { width: 1160, height: 740 },
  });
  try {
    const { page } = workbench;
    await workbench.open(folder, { openFile: join(folder, 'web-exception.yaml') });
    const view = await openPanel(page, /covers/);
    await runCommand(page, 'View: Close Primary Side Bar');
    await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
    await view.locator('#image').fill('nginx.example.com/miner:1');
    await view.locator('.cell', { hasText: 'blocked' }).focus();
    await page.mouse.move(0, 0);
    await page.waitForTimeout(2000);
    await page.locator('.part.editor').screenshot({ path: join(REPOSITORY, 'docs/images/editor.png') });
  } finally {
    await workbench.stop();
    rmSync(scratch, { recursive: true });
  }
}

void main();
