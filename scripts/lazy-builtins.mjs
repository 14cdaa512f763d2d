// Loading these takes a tenth of a short command's time, and most commands use none of them.
const SLOW = /^(node:)?(child_process|crypto|net|readline|stream\/consumers|worker_threads|zlib)$/;

/** An esbuild plugin that loads each of Node's slow modules when something of it is first used. */
export const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve({ filter: SLOW }, ({ path, namespace }) =>
      namespace === 'lazy' ? { path, external: true } : { path, namespace: 'lazy' },
    );
    // esbuild copies a module's own properties and keeps its prototype, so the proxy stands there.
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `module.exports = Object.create(new Proxy({}, {
        get: (_, key) => (key === '__esModule' ? undefined : require('${path}')[key]),
      }));`,
    }));
  },
};
