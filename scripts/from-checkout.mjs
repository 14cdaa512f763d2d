#!/usr/bin/env node
// Runs the command line from a fresh checkout, which it builds the first time. The Action and the hook start here.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const bundle = new URL('dist/carveout.js', root);

if (!existsSync(bundle)) {
  for (const script of ['scripts/ensure-installed.mjs', 'scripts/build.mjs']) {
    // Standard output is for results.
    execFileSync(process.execPath, [script], {
      cwd: fileURLToPath(root),
      env: { ...process.env, npm_config_loglevel: 'error' },
      stdio: ['ignore', 2, 2],
    });
  }
}
await import(bundle);
