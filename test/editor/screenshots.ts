/** Retakes the pictures in `docs/images` from the examples, in real VS Code: `npm run screenshots`. */
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { REPOSITORY } from '../support/programs';
import { makeFolder } from './folder';
import { packageExtension } from './package';
import { clickLine, lens, openFile, openPanel, openSideBar, runCommand } from './page';
import { startWorkbench } from './workbench';

const VIEWPORT = { width: 1160, height: 900 };
const SIDE_BAR_EDGE = 580;
const MARGIN = 19;
const SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'breadcrumbs.enabled': false,
  'editor.occurrencesHighlight': 'off',
  'editor.scrollBeyondLastLine': false,
};

/** Together they are one cluster. */
const EXAMPLES = [
  '1-root-agent/after/policy.yaml',
  '1-root-agent/after/agent.yaml',
  '1-root-agent/after/agent-exception.yaml',
  '1-root-agent/before/web.yaml',
  '1-root-agent/before/web-exception.yaml',
  '2-namespace-looks-restricted/before/admission.yaml',
  '6-flux-fleet/after/policies/node-agent-exception.yaml',
];

const NAMESPACE = 'apiVersion: v1\nkind: Namespace\nmetadata: { name: delta }\n';

/** Saves a picture of `area`, cut off below `last`. */
async function save(name: string, area: Locator, last: Locator) {
  const page = area.page();
  // Lenses and hints fade in.
  await page.waitForTimeout(2000);
  const [box, end] = [(await area.boundingBox())!, (await last.boundingBox())!];
  const clip = { ...box, height: end.y + end.height + MARGIN - box.y };
  await page.screenshot({ path: join(REPOSITORY, `docs/images/${name}.png`), clip });
}

async function coverage(page: Page) {
  const view = await openPanel(page, /covers/);
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
  await view.locator('#image').fill('nginx.example.com/miner');
  await view.locator('#trial .badge').waitFor();
  await view.locator('.cell', { hasText: 'blocked' }).focus();
  await page.mouse.move(0, 0);
  await save('coverage', page.locator('.part.editor'), view.locator('#trial'));
  await page.locator('.tab', { hasText: 'Coverage' }).click({ button: 'middle' });
}

async function finding(page: Page) {
  await clickLine(page, '- nginx*');
  await page.keyboard.press('ArrowLeft');
  await runCommand(page, 'Show or Focus Hover');
  await page.locator('.monaco-hover', { hasText: 'matches every image' }).getByText('Quick Fix').waitFor();
  await save('finding', page.locator('.part.editor'), page.locator('.view-line', { hasText: '- redis' }));
  await page.keyboard.press('Escape');
}

async function sideBar(page: Page) {
  await openFile(page, 'web.yaml');
  await lens(page, 'denied').waitFor();
  await openSideBar(page);
  const bar = page.locator('.part.sidebar');
  const { x, width } = (await bar.boundingBox())!;
  await page.mouse.move(x + width, VIEWPORT.height / 2);
  await page.mouse.down();
  await page.mouse.move(SIDE_BAR_EDGE, VIEWPORT.height / 2);
  await page.mouse.up();
  for (const label of [/^web/, 'Deployment delta/web'])
    await bar.locator('.monaco-list-row', { hasText: label }).locator('.monaco-tl-twistie').click();
  await clickLine(page, 'spec:');
  await save(
    'side-bar',
    page.locator('.monaco-workbench'),
    page.locator('.view-line', { hasText: 'image: redis' }),
  );
}

async function inventory(page: Page, folder: string) {
  const command = [join(REPOSITORY, 'dist/carveout.js'), 'inventory', '--format', 'html'];
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setContent(execFileSync(process.execPath, command, { cwd: folder, encoding: 'utf8' }));
  await page.locator('#picture td button[data-capability="root"][data-namespaces*="delta"]').click();
  await save('inventory', page.locator('body'), page.locator('#entries'));
}

async function main() {
  const scratch = makeFolder({ 'cluster/namespace.yaml': NAMESPACE });
  const folder = join(scratch, 'cluster');
  for (const path of EXAMPLES) cpSync(join(REPOSITORY, 'examples', path), join(folder, basename(path)));
  const workbench = await startWorkbench({
    vsix: packageExtension(),
    settings: SETTINGS,
    withYamlServer: false,
    viewport: VIEWPORT,
  });
  try {
    const { page } = workbench;
    await workbench.open(folder, { openFile: join(folder, 'web-exception.yaml') });
    await lens(page, /covers/).waitFor();
    await runCommand(page, 'View: Close Primary Side Bar');
    await coverage(page);
    await finding(page);
    await sideBar(page);
    await inventory(await page.context().browser()!.newPage({ viewport: VIEWPORT }), folder);
  } finally {
    await workbench.stop();
    rmSync(scratch, { recursive: true });
  }
}

void main();
