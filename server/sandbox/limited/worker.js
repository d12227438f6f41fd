// The limited shell's thread. It is plain JavaScript because Node loads it as it stands, outside the bundle.
import { parentPort, workerData } from 'node:worker_threads';
import { wrap } from 'comlink';
import { Bash, InMemoryFs, MountableFs } from 'just-bash';
import { workspaceFs } from './workspace-fs.js';

const { port, callNames, workspace, variables, longestMs, outputBytes } = workerData;

// Looked up now, since Comlink makes a Proxy at each look-up and just-bash forbids that while a script runs.
const remote = wrap(port);
const calls = Object.fromEntries(
  callNames.map((/** @type {string} */ name) => [name, Reflect.get(remote, name)]),
);

const base = new InMemoryFs({}, { maxTotalBytes: 16 * outputBytes });
base.mkdirSync('/tmp');

const bash = new Bash({
  fs: new MountableFs({
    base,
    mounts: [
      {
        mountPoint: workspace,
        filesystem: workspaceFs(/** @type {Parameters<typeof workspaceFs>[0]} */ (calls), workspace),
      },
    ],
  }),
  cwd: workspace,
  env: { HOME: '/tmp', USER: 'agent', ...variables, PATH: '/usr/bin:/bin' },
  executionLimits: {
    maxExecutionTimeMs: longestMs,
    // The time-out ends a long script. The limit on one loop's rounds stays, since it is what ends `yes`.
    maxCommandCount: Number.MAX_SAFE_INTEGER,
    maxWorkUnits: Number.MAX_SAFE_INTEGER,
    // Output is held whole until the command ends. It may pass the limit, so that its start can be kept.
    maxOutputSize: 4 * outputBytes,
  },
});

parentPort?.on('message', async (command) => {
  // A redirection that the workspace refuses is thrown, where bash would print it.
  const { stdout, stderr, exitCode } = await bash
    .exec(command, { rawScript: true })
    .catch((error) => ({ stdout: '', stderr: `bash: ${error.message}\n`, exitCode: 1 }));
  parentPort?.postMessage({ output: (stdout + stderr).slice(0, outputBytes + 1), exitCode });
});
