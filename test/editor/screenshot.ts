/** Takes `docs/images/editor.png` in real VS Code: `npx tsx test/editor/screenshot.ts`. */
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/programs';
import { makeFolder } from './folder';
import { packageExtension } from './package';
import { clickLine, openPanel, runCommand } from './page';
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
    viewport: { width: 1240, height: 640 },
  });
  try {
    const { page } = workbench;
    await workbench.open(folder, { openFile: join(folder, 'web-exception.yaml') });
    await openPanel(page, /covers/);
    await runCommand(page, 'View: Close Primary Side Bar');
    await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
    await clickLine(page, '- redis');
    await page.keyboard.press('ArrowLeft');
    await page.keyboard.press('Alt+F8');
    await page.locator('.marker-widget', { hasText: 'does not match' }).waitFor();
    await page.mouse.move(0, 0);
    await page.waitForTimeout(2000);
    await page.locator('.part.editor').screenshot({ path: join(REPOSITORY, 'docs/images/editor.png') });
  } finally {
    await workbench.stop();
    rmSync(scratch, { recursive: true });
  }
}

void main();
