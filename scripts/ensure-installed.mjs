// Lets `npm start`, `npm test` and an install from git work on a fresh clone.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync(new URL('../node_modules/esbuild', import.meta.url))) {
  // Under `npm install --global`, npm would hand that setting down and install nothing here.
  execSync(
    'npm ci --include=dev --global=false --location=project --prefix=. --ignore-scripts --no-audit --no-fund --loglevel=error',
    { stdio: ['ignore', 2, 2] },
  );
}
