// Loading these takes a tenth of a short command's time, and most commands use none of them.
const SLOW_IN_NODE =
  /^(node:)?(child_process|crypto|net|os|readline|stream\/consumers|timers\/promises|zlib)$/;
// Only the server, only the command line or only a few commands need one of these libraries.
// Node's other modules are here because esbuild would copy all their exports for each file that imports one.
const IMPORTED_BY_US = /^(node:.*|commander|semver|yaml|vscode-languageserver(\/node)?)$/;

/** An esbuild plugin that loads such a module when one of its exports is first used. */
export const lazyImports = {
  name: 'lazy-imports',
  setup(build) {
    const lazily = ({ path, namespace }) => (namespace === 'lazy' ? undefined : { path, namespace: 'lazy' });
    build.onResolve({ filter: SLOW_IN_NODE }, lazily);
    build.onResolve({ filter: IMPORTED_BY_US }, (found) =>
      found.kind === 'import-statement' && !found.importer.includes('node_modules')
        ? lazily(found)
        : undefined,
    );
    // esbuild copies a module's own properties and keeps its prototype, so the proxy stands there.
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      resolveDir: '.',
      contents: `let loaded;
      module.exports = Object.create(new Proxy({}, {
        get: (_, key) => (key === '__esModule' ? undefined : (loaded ??= require('${path}'))[key]),
      }));`,
    }));
  },
};
