import { defineConfig } from 'vitest/config';

/** The browser-driven tests. They install the package that `run.ts` has just built. */
export default defineConfig({
  test: {
    include: ['test/editor/*.browser.ts'],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
