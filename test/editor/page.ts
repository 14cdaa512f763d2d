import type { Page } from 'playwright-core';

/** Runs a command from the palette, by its title. */
export async function runCommand(page: Page, title: string) {
  await page.keyboard.press('F1');
  await page.locator('.quick-input-widget input').fill(`>${title}`);
  await page.locator('.quick-input-list .monaco-list-row', { hasText: title }).first().click();
}

export function lens(page: Page, text: string | RegExp) {
  return page.locator('.codelens-decoration a', { hasText: text }).first();
}

/** The document inside the coverage panel. */
export function panel(page: Page) {
  return page.frameLocator('iframe.webview').frameLocator('#active-frame');
}

/** Clicks the lens that opens the panel, and waits for its heading. */
export async function openPanel(page: Page, lensText: string | RegExp) {
  await lens(page, lensText).click();
  await panel(page).locator('h1').waitFor();
  return panel(page);
}

/** Puts the cursor at the end of the first visible line that holds `text`. */
export async function clickLine(page: Page, text: string) {
  await page.locator('.view-line', { hasText: text }).first().click();
  await page.keyboard.press('End');
}

/** Chooses a quick fix or other action at the cursor. */
export async function chooseAction(page: Page, title: string | RegExp) {
  const row = page.locator('.action-widget .monaco-list-row', { hasText: title }).first();
  // The editor's own request for the light bulb can cancel this one.
  for (let tries = 0; tries < 20 && !(await row.isVisible()); tries++) {
    await page.keyboard.press('ControlOrMeta+.');
    await row.waitFor({ timeout: 3000 }).catch(() => undefined);
  }
  await row.click({ force: true });
}

/** Saves a picture to look at, if `CARVEOUT_SCREENSHOTS` names a folder. */
export async function keepPicture(page: Page, name: string) {
  const folder = process.env.CARVEOUT_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
}
