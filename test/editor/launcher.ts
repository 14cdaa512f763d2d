/** Stands where `@vscode/test-electron` expects desktop VS Code, and runs the same suite in code-server. */
import { parseArgs } from 'node:util';
import { startWorkbench } from './workbench';

async function main() {
  const { values, positionals } = parseArgs({ strict: false });
  const workbench = await startWorkbench({ vsix: process.env.CARVEOUT_VSIX! });
  try {
    let report: (code: number) => void;
    const exitCode = new Promise<number>((resolve) => (report = resolve));
    await workbench.page.exposeFunction('codeAutomationExit', (code: number) => report(code));
    await workbench.page.exposeFunction('codeAutomationLog', () => {});
    await workbench.open(positionals[0], {
      extensionDevelopmentPath: String(values.extensionDevelopmentPath),
      extensionTestsPath: String(values.extensionTestsPath),
    });
    setTimeout(() => report(1), 600_000).unref();
    process.exitCode = await exitCode;
  } finally {
    await workbench.stop();
  }
}

void main();
