// Loading these takes a tenth of a short command's time, and most commands use none of them.
const SLOW = /^(node:)?(child_process|crypto|net|os|readline|stream\/consumers|timers\/promises|zlib)$/;

/** An esbuild plugin that loads each of Node's slow modules at its first use, also where a library imports it. */
export const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve({ filter: SLOW }, ({ path, namespace }) =>
      namespace === 'lazy' ? undefined : { path, namespace: 'lazy' },
    );
    // esbuild copies a module's own properties and keeps its prototype, so the proxy stands there.
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `module.exports = Object.create(new Proxy({}, {
        get: (_, key) => (key === '__esModule' ? undefined : require('${path}')[key]),
      }));`,
    }));
  },
};
