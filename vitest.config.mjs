import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['scripts/compile-schemas.mjs'],
    // The core keeps no module-level state, so test files can share loaded modules.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
