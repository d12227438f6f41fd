// Runs inside the sandbox and starts its commands, so that they share one network and one set of processes.
// It reads requests and writes reports as lines of JSON; `supervised.ts` is the other end.
import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';

/**
 * `kill` ends a command, given its process id, with all that it started.
 * @typedef {{ scratchFolder: string, outputLimit: number, kill(pid: number): void }} Platform
 * @type {Platform}
 */
let platform;

const BASH =
  (process.env.PATH ?? '')
    .split(':')
    .map((folder) => `${folder}/bash`)
    .find(fs.existsSync) ?? 'bash';
const CANNOT_RUN = 126;
const buffer = Buffer.alloc(64 * 1024);
/** A pipe holds at most 1 MiB. */
const READS_TO_EMPTY_PIPE = 16;

/** The process id of each running command, by request id. @type {Map<number, number>} */
const running = new Map();

/** Long-lived processes, by request id. @type {Map<number, import('node:child_process').ChildProcess>} */
const spawned = new Map();

/** @type {number[]} */
const started = [];

/** What was announced while no command ran. */
let unheard = '';

// Models often stop a dev server by killing every process that is named node.
process.title = 'sandbox';

/** @param {object} message */
function report(message) {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

/** @param {number} id @param {string} text */
function print(id, text) {
  report({ id, output: Buffer.from(text).toString('base64') });
}

/** Adds a line to the output of the commands that run, or else of the next one. @param {string} line */
export function announce(line) {
  const commands = [...running.keys()].filter((id) => !spawned.has(id));
  for (const id of commands) print(id, `\n${line}\n`);
  if (commands.length === 0) unheard = `${line}\n`;
}

/**
 * Node's own pipes are sockets, on which `> /dev/stderr` fails.
 * @param {string} path
 */
function createPipe(path) {
  execFileSync('mkfifo', [path]);
  const readEnd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const writeEnd = fs.openSync(path, 'w');
  fs.rmSync(path);
  return { readEnd, writeEnd };
}

/** @param {number} fd */
function readIfReady(fd) {
  try {
    return fs.readSync(fd, buffer);
  } catch {
    return 0;
  }
}

/** @typedef {{ id: number, command: string, env?: Record<string, string> }} Command */

/** @param {Command} command @param {import('node:child_process').StdioOptions} stdio */
function startShell({ id, command, env }, stdio) {
  // An argument cannot be longer than 128 KiB, so the command goes through a file.
  const script = `${platform.scratchFolder}/${id}.sh`;
  fs.writeFileSync(script, command);
  const child = spawn(BASH, ['--norc', '-c', `eval "$(<'${script}')"`], {
    detached: true,
    env: { ...process.env, ...env, PATH: [env?.PATH, process.env.PATH].filter(Boolean).join(':') },
    stdio,
  });
  if (child.pid) {
    running.set(id, child.pid);
    started.push(child.pid);
  }
  child.on('error', (error) => {
    print(id, `bash: ${error.message}\n`);
    finish(id, CANNOT_RUN, null);
  });
  return child;
}

/** @param {number} id @param {number | null} code @param {NodeJS.Signals | null} signal */
function finish(id, code, signal) {
  running.delete(id);
  spawned.delete(id);
  fs.rmSync(`${platform.scratchFolder}/${id}.sh`, { force: true });
  report({ id, exitCode: signal ? 128 + constants.signals[signal] : code });
}

/** @param {Command} command */
function startProcess(command) {
  const { id } = command;
  const child = startShell(command, 'pipe');
  spawned.set(id, child);
  child.stdin?.on('error', () => {});
  for (const stream of /** @type {const} */ (['stdout', 'stderr'])) {
    child[stream]?.on('data', (bytes) => {
      report({ id, stream, data: bytes.toString('base64') });
      // The server asks for each next chunk, until only what the pipe holds is left.
      if (child.exitCode === null && child.signalCode === null) child[stream]?.pause();
    });
  }
  // What it leaves behind would hold its outputs open.
  child.on('exit', () => child.pid && platform.kill(child.pid));
  child.on('close', (code, signal) => finish(id, code, signal));
}

/** @param {Command} command */
function startCommand(command) {
  const { id } = command;
  if (unheard) print(id, unheard);
  unheard = '';
  const { readEnd, writeEnd } = createPipe(`${platform.scratchFolder}/${id}.pipe`);
  const child = startShell(command, ['ignore', writeEnd, writeEnd]);
  fs.closeSync(writeEnd);

  // Output past the limit, or after the exit, is still read: a background process must not block on it.
  let sent = 0;
  /** @param {number} length */
  const forward = (length) => {
    if (length > 0 && running.has(id) && sent <= platform.outputLimit) {
      sent += length;
      report({ id, output: buffer.toString('base64', 0, length) });
    }
    return true;
  };
  const options = { fd: readEnd, readable: true, writable: false, onread: { buffer, callback: forward } };
  const pipe = new Socket(options).resume();

  child.on('exit', (code, signal) => {
    // A background process may hold the pipe open, so take what is in it rather than wait for its end.
    for (let reads = 0; reads < READS_TO_EMPTY_PIPE && !pipe.destroyed; reads++)
      forward(readIfReady(readEnd));
    finish(id, code, signal);
  });
}

/**
 * Serves requests until the server hangs up. Returns the process ids of all the commands that it started.
 * @param {Platform} given
 */
export async function supervise(given) {
  platform = given;
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const { type, id } = request;
    const pid = running.get(id);
    const child = spawned.get(id);
    if (type === 'run') startCommand(request);
    else if (type === 'spawn') startProcess(request);
    else if (type === 'write') child?.stdin?.write(request.data, 'base64');
    else if (type === 'end') child?.stdin?.end();
    else if (type === 'read') (request.stream === 'stdout' ? child?.stdout : child?.stderr)?.resume();
    else if (pid) platform.kill(pid);
  }
  return started;
}
