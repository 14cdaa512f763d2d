// Builds dist/: the extension, the core (command line and language server), its launcher, and the review for CI.
import { build } from 'esbuild';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setup as compileSchemas } from './compile-schemas.mjs';
import { lazyImports } from './lazy-imports.mjs';
import { warmServer } from './warm-server.mjs';

const debug = process.argv.includes('--debug');

function bundle(entry, name, options = {}) {
  return build({
    entryPoints: [entry],
    outfile: `dist/${name}.js`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    minify: !debug,
    sourcemap: debug,
    logLevel: 'warning',
    ...options,
  });
}

await compileSchemas();
await Promise.all([
  // The launcher calls this file as one function, which has no module loader for `import()`.
  bundle('server/src/cli/main.ts', 'core', {
    supported: { 'dynamic-import': false },
    banner: { js: '(function (require, __dirname, __filename) {' },
    footer: { js: '})' },
    plugins: [lazyImports],
  }),
  bundle('server/src/cli/review/main.ts', 'review'),
  bundle('client/src/extension.ts', 'extension', { external: ['vscode'] }),
]);
// esbuild escapes other characters everywhere but in regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
const core = readFileSync('dist/core.js', 'utf8').replace(/[\u0080-\uffff]/g, escaped);
writeFileSync('dist/core.js', core);
const hash = createHash('sha256').update(core).digest('hex').slice(0, 16);
rmSync('dist/cache', { recursive: true, force: true });
await bundle('server/src/cli/launcher.ts', 'carveout', {
  banner: { js: '#!/usr/bin/env node' },
  define: { BUNDLE_HASH: JSON.stringify(hash) },
});
if (!debug) await warmServer();
