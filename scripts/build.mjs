import { build } from 'esbuild';
import { existsSync } from 'node:fs';
import { setup as compileSchemas } from './compile-schemas.mjs';

const debug = process.argv.includes('--debug');
const node = { platform: 'node', target: 'node20', format: 'cjs', mainFields: ['module', 'main'] };
const bundles = [
  {
    ...node,
    entryPoints: ['server/src/cli/main.ts'],
    outfile: 'dist/carveout.js',
    banner: { js: '#!/usr/bin/env node' },
  },
  { ...node, entryPoints: ['server/src/lsp/main.ts'], outfile: 'dist/server.js' },
  { ...node, entryPoints: ['client/src/extension.ts'], outfile: 'dist/extension.js', external: ['vscode'] },
].filter((bundle) => existsSync(bundle.entryPoints[0]));

await compileSchemas();
await Promise.all(
  bundles.map((bundle) =>
    build({ bundle: true, minify: !debug, sourcemap: debug, logLevel: 'warning', ...bundle }),
  ),
);
