import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { havePrograms } from '../support/programs';
import { startHelmRepository } from '../support/remotes';
import { POLICY } from '../support/samples';
import { deployment, EXCEPTION } from './fixtures';
import { makeFolder, writeFiles } from './folder';
import { VSIX } from './package';
import {
  chooseAction,
  clickLine,
  editorText,
  keepPicture,
  lens,
  openFile,
  openSideBar,
  previewText,
} from './page';
import { startWorkbench, type Workbench } from './workbench';

const KUSTOMIZATION = 'resources:\n  - agent.yaml\n';
const release = (url: string) => `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: { name: charts, namespace: delta }
spec: { url: "${url}" }
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: router, namespace: delta }
spec:
  chart:
    spec:
      chart: router
      version: 1.0.0
      sourceRef: { kind: HelmRepository, name: charts }
`;

const FILES = {
  'policy.yaml': POLICY,
  'app/kustomization.yaml': KUSTOMIZATION,
  'app/agent.yaml': deployment(),
  'chart/Chart.yaml': 'apiVersion: v2\nname: waiver\nversion: 1.0.0\n',
  'chart/values.yaml': 'kinds: [pods]\n',
  'chart/templates/waiver.yaml': EXCEPTION.replaceAll('agent', 'other').replace(
    '[Deployment, Pod]',
    '{{ toJson .Values.kinds }}',
  ),
};

describe.skipIf(!havePrograms('Sources in the editor', 'code-server', 'chromium', 'helm'))(
  'what is deployed',
  () => {
    let workbench: Workbench;
    let folder: string;

    beforeAll(async () => {
      folder = makeFolder(FILES);
      const settings = { 'editor.minimap.enabled': false, 'carveout.render': false };
      workbench = await startWorkbench({ vsix: VSIX, settings, viewport: { width: 1400, height: 1100 } });
      await workbench.open(folder, { openFile: join(folder, 'app/agent.yaml') });
      await lens(workbench.page, 'denied').waitFor();
    });
    afterEach(({ task }) => keepPicture(workbench.page, task.name.replace(/\W+/g, '-')));
    afterAll(async () => {
      await workbench?.stop();
      rmSync(folder, { recursive: true });
    });

    it('a new exception is listed in its kustomization, on one confirmation', async () => {
      const { page } = workbench;
      await clickLine(page, 'name: agent');
      await chooseAction(page, 'Write the narrowest');
      await expect.poll(() => previewText(page)).toContain('agent-exception.yaml');
      await keepPicture(page, 'write-preview');
      await page.keyboard.press('ControlOrMeta+Enter');
      await lens(page, 'covers').waitFor();
      expect(existsSync(join(folder, 'app/agent-exception.yaml'))).toBe(true);
      expect(readFileSync(join(folder, 'app/kustomization.yaml'), 'utf8')).toBe(
        `${KUSTOMIZATION}  - agent-exception.yaml\n`,
      );
    });

    it('an undo takes both back on disk, and a redo brings both again', async () => {
      const { page } = workbench;
      const onDisk = () =>
        expect.poll(() => [
          existsSync(join(folder, 'app/agent-exception.yaml')),
          readFileSync(join(folder, 'app/kustomization.yaml'), 'utf8'),
        ]);
      await clickLine(page, 'kind: PolicyException');
      await page.keyboard.press('ControlOrMeta+z');
      await onDisk().toEqual([false, KUSTOMIZATION]);
      await expect.poll(() => page.locator('.tab.dirty').count()).toBe(0);

      await openFile(page, 'app/kustomization.yaml');
      await page.keyboard.press('ControlOrMeta+Shift+z');
      await onDisk().toEqual([true, `${KUSTOMIZATION}  - agent-exception.yaml\n`]);
      expect(readFileSync(join(folder, 'app/agent-exception.yaml'), 'utf8')).toContain('PolicyException');
    });

    it('a finding on a Helm value is fixed in the values', async () => {
      const { page } = workbench;
      await openFile(page, 'chart/templates/waiver.yaml');
      await clickLine(page, '.Values.kinds');
      await chooseAction(page, 'in the values');
      await expect.poll(() => previewText(page)).toContain('[Pod]');
      await page.keyboard.press('ControlOrMeta+Enter');
      await expect.poll(() => editorText(page)).toBe('kinds: [Pod]\n');
    });

    it('a remote chart is shown as not read, and is pulled only by a click on its lens', async () => {
      const { page } = workbench;
      const repository = await startHelmRepository();
      repository.publish('router', '1.0.0', { 'templates/router.yaml': deployment('router') });
      writeFiles(folder, { 'release.yaml': release(repository.url) });
      await openSideBar(page);
      const row = page
        .locator('.pane', { hasText: 'Deployed Sources' })
        .locator('.monaco-list-row', { hasText: 'delta/router' });
      await expect.poll(() => row.innerText()).toContain('1 not read');
      await row.click();
      await lens(page, 'Pull chart router 1.0.0').waitFor();
      expect(repository.requests).toEqual([]);
      await lens(page, 'Pull chart router 1.0.0').click();
      await page.locator('.notification-toast', { hasText: 'Pulled 1 source.' }).waitFor();
      await expect.poll(() => row.innerText()).toContain('1 object');
      await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
    });
  },
);
