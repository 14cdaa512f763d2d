/** Installs the packaged extension in real VS Code and runs `suite.ts` there. Nothing is ever downloaded. */
import { resolveCliPathFromVSCodeExecutablePath, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { havePrograms } from '../support/programs';
import { WORKSPACE } from './fixtures';
import { makeFolder, writeFiles } from './folder';
import { packageExtension } from './package';
import { QUIET_SETTINGS } from './workbench';

const DESKTOP_PATHS = [
  process.env.VSCODE_EXECUTABLE,
  '/usr/share/code/code',
  '/opt/visual-studio-code/code',
  '/Applications/Visual Studio Code.app/Contents/MacOS/Code',
  '/Applications/Visual Studio Code.app/Contents/MacOS/Electron',
  `${process.env.LOCALAPPDATA}\\Programs\\Microsoft VS Code\\Code.exe`,
  `${process.env.ProgramFiles}\\Microsoft VS Code\\Code.exe`,
];

function desktop(executable: string, scratch: string, vsix: string) {
  writeFiles(scratch, { 'data/User/settings.json': JSON.stringify(QUIET_SETTINGS) });
  const args = [
    `--user-data-dir=${join(scratch, 'data')}`,
    `--extensions-dir=${join(scratch, 'extensions')}`,
  ];
  const shell = process.platform === 'win32';
  const quoted = (text: string) => (shell ? `"${text}"` : text);
  const cli = resolveCliPathFromVSCodeExecutablePath(executable);
  execFileSync(quoted(cli), [...args, '--install-extension', vsix].map(quoted), { stdio: 'inherit', shell });
  return { executable, args };
}

function codeServer(scratch: string) {
  const command = [process.execPath, require.resolve('tsx/cli'), join(__dirname, 'launcher.ts')];
  const words = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  writeFiles(scratch, { code: `#!/bin/sh\nexec ${words} "$@"\n` });
  chmodSync(join(scratch, 'code'), 0o755);
  return { executable: join(scratch, 'code'), args: [] };
}

async function runSuite(scratch: string, installed: string | undefined) {
  const vsix = packageExtension();
  const runner = join(scratch, 'runner');
  const report = join(scratch, 'report.json');
  cpSync(join(__dirname, 'runner'), runner, { recursive: true });
  const entryPoints = [join(__dirname, 'suite.ts')];
  await build({
    entryPoints,
    outfile: join(runner, 'main.js'),
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  const { executable, args } = installed ? desktop(installed, scratch, vsix) : codeServer(scratch);
  await runTests({
    vscodeExecutablePath: executable,
    extensionDevelopmentPath: runner,
    extensionTestsPath: join(runner, 'main.js'),
    extensionTestsEnv: { CARVEOUT_VSIX: vsix, CARVEOUT_REPORT: report },
    launchArgs: [writeFiles(join(scratch, 'workspace'), WORKSPACE), ...args],
  });
  // An extension host that dies in mid-test exits with 0, so only the report proves that the suite ended.
  if (!existsSync(report)) throw new Error('The suite did not run to its end.');
  const results: { title: string; error?: string }[] = JSON.parse(readFileSync(report, 'utf8'));
  for (const { title, error } of results) console.log(error ? `FAIL ${title}\n${error}` : `ok   ${title}`);
  return results.length > 0 && results.every(({ error }) => !error);
}

async function main() {
  const installed = DESKTOP_PATHS.find((path) => path && existsSync(path));
  if (!installed && !havePrograms('Without desktop VS Code, the editor suite', 'code-server', 'chromium'))
    return;
  const scratch = makeFolder();
  try {
    if (!(await runSuite(scratch, installed))) process.exitCode = 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

void main();
