import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { havePrograms } from '../support/programs';
import { POLICY } from '../support/samples';
import { deployment, EXCEPTION } from './fixtures';
import { makeFolder, writeFiles } from './folder';
import { VSIX } from './package';
import { keepPicture, lens, openFile, openPanel, openSideBar, panel, runCommand } from './page';
import { startWorkbench, type Workbench } from './workbench';

const filter = (kind: string, name: string) =>
  `      - resources: { kinds: [${kind}, Pod], namespaces: [delta], names: [${name}, "${name}-*"] }\n`;
const exception = (name: string, filters: string, control = 'Capabilities') =>
  EXCEPTION.replace('name: agent', `name: ${name}`)
    .replace(/ {6}- resources:[^]*(?= {2}podSecurity)/, filters)
    .replace('Capabilities', control);

const FIRST = exception('first', filter('Deployment', 'nobody'), 'Privileged Containers');
const PAIR = exception(
  'pair',
  filter('DaemonSet', 'agent') + filter('Deployment', 'web') + filter('Deployment', 'paymnets'),
);
const OLD = exception('old', filter('Deployment', 'legacy')).replace(
  'spec:',
  '  annotations: { carveout/expires: "2020-01-01" }\nspec:',
);
const TEMPLATE = exception('{{ include "falco.name" . }}-exceptions', filter('DaemonSet', 'falco'))
  .replace('policy-exceptions', '{{ .Values.kyvernoPolicyExceptions.namespace }}')
  .replace('[delta]', '[security]');

const FILES = {
  'policy.yaml': POLICY,
  'exceptions.yaml': `${FIRST}---\n${PAIR}`,
  'team/old.yaml': OLD,
  'agent.yaml': deployment().replace('Deployment', 'DaemonSet'),
  'others.yaml': ['web', 'payments', 'legacy'].map((name) => deployment(name)).join('---\n'),
  'settings.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings, namespace: delta }\n',
  'labels.yaml': POLICY.replace('name: psa', 'name: labels')
    .replace('[Pod]', '[ConfigMap]')
    .replace(/podSecurity:[^]*/, 'pattern: { metadata: { name: "?*" } }\n'),
  'falco/Chart.yaml': 'apiVersion: v2\nname: falco\nversion: 1.0.0\n',
  'falco/templates/exception.yaml': TEMPLATE,
};

describe.skipIf(!havePrograms('The panel and the side bar', 'code-server', 'chromium'))('views', () => {
  let workbench: Workbench;
  let folder: string;
  const textOf = (selector: string) =>
    expect.poll(() => panel(workbench.page).locator(selector).first().innerText());
  const tree = () => workbench.page.locator('.pane', { hasText: 'Policy Exceptions' });
  const rows = (level: number) =>
    expect.poll(() => tree().locator(`.monaco-list-row[aria-level="${level}"] .label-name`).allInnerTexts());
  const press = async (button: string) => {
    await tree().locator('.pane-header').hover();
    await tree().locator(`.pane-header [aria-label^="${button}"]`).click();
  };
  async function group(by: string) {
    await press('Group');
    await workbench.page.locator('.quick-input-list .monaco-list-row', { hasText: by }).click();
  }

  beforeAll(async () => {
    folder = makeFolder(FILES);
    const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, stdio: 'pipe' });
    git('init');
    git('add', '.');
    git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Start');
    const settings = { 'editor.minimap.enabled': false, 'carveout.render': false };
    workbench = await startWorkbench({ vsix: VSIX, settings, viewport: { width: 1400, height: 1100 } });
    await workbench.open(folder);
  });
  afterEach(({ task }) => keepPicture(workbench.page, task.name.replace(/\W+/g, '-')));
  afterAll(async () => {
    await workbench?.stop();
    rmSync(folder, { recursive: true });
  });

  it('the side bar is there before a file is opened, grouped by what is allowed, the riskiest first', async () => {
    await openSideBar(workbench.page);
    await rows(1).toEqual(['Privileged', 'Linux capabilities', 'Defaults']);
    await rows(2).toEqual(['first', 'old', '‹falco›-exceptions', 'pair']);
    const old = tree().locator('.monaco-list-row', { hasText: 'expired 2020-01-01' });
    expect(await old.locator('.codicon-history').count()).toBe(1);
  });

  it('the side bar is grouped by namespace or source, and filtered', async () => {
    await group('By namespace');
    await rows(1).toEqual(['delta', 'security', 'Defaults']);
    await group('By source');
    await rows(1).toContainEqual(expect.stringContaining('falco'));
    await group('Not grouped');
    await press('Filter');
    await workbench.page.locator('.quick-input-widget input').waitFor();
    await workbench.page.keyboard.type('expired\n');
    await rows(1).toEqual(['old']);
    await press('Clear the Filter');
    await rows(1).toContain('pair');
  });

  it('the panel gives a line to each filter, and tries each kind of workload', async () => {
    const { page } = workbench;
    await openFile(page, 'exceptions.yaml');
    const view = await openPanel(page, 'in 2 workloads');
    await expect.poll(() => view.locator('.reach ul').first().locator('li').count()).toBe(3);
    for (const [name, answer] of [
      ['web', /^\W*covered\s+Deployment delta\/web: /],
      ['agent-x7k2p', /^\W*covered\s/],
      ['other', /not covered/],
    ] as const) {
      await view.locator('#name').fill('');
      await view.locator('#name').pressSequentially(name);
      await textOf('#trial').toMatch(answer);
    }
    await view.locator('#kind').selectOption('Pod');
    await view.locator('#name').fill('web-5d8f7c9b4d-x7k2p');
    await textOf('#trial').toMatch(/^\W*covered\s+Pod delta\/web-5d8f/);
    await textOf('#trial').not.toMatch(/fails|need/);
  });

  it('the walk blames the nearest filter, and offers no ConfigMap', async () => {
    const view = panel(workbench.page);
    await view.locator('#other').selectOption('Deployment delta/payments');
    await textOf('#walk').toContain('"paymnets"');
    expect(await view.locator('#other').innerText()).not.toContain('ConfigMap');
  });

  it('the panel keeps its subject when lines are added above it on disk', async () => {
    const above = `${FIRST.replace('name: first', 'name: added')}---\n`;
    const widened = PAIR.replace('example.com/agent:*', '*');
    writeFiles(folder, { 'exceptions.yaml': `${above}${FIRST}---\n${widened}` });
    await textOf('.reach').toContain('in every container');
    await textOf('h1').toBe('policy-exceptions/pair');
  });

  it('the panel outlasts a reload, with its subject and what was typed', async () => {
    const { page } = workbench;
    const reloaded = page.waitForEvent('load');
    await runCommand(page, 'Developer: Reload Window');
    await reloaded;
    await textOf('#trial').toMatch(/Pod delta\/web-5d8f/);
    await textOf('h1').toBe('policy-exceptions/pair');
    expect(await panel(page).locator('#name').inputValue()).toBe('web-5d8f7c9b4d-x7k2p');
  });

  it('the lens on a widening opens the change', async () => {
    const { page } = workbench;
    await lens(page, 'since HEAD').click();
    await page.locator('.tab', { hasText: 'changes since HEAD' }).waitFor();
    await page.locator('.monaco-diff-editor .line-insert').first().waitFor({ state: 'attached' });
  });
});
