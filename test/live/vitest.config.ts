import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  ...base,
  // A small model on a CPU can take minutes over one request.
  test: { include: ['test/live/*.live.ts'], testTimeout: 60 * 60_000, disableConsoleIntercept: true },
});
