// Runs inside the sandbox and starts its commands, so that they share one network and one set of processes.
// It reads requests and writes reports as lines of JSON; `supervised.ts` is the other end.
import { execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';

const [scratchFolder, outputLimit] = process.argv.slice(2);
const buffer = Buffer.alloc(64 * 1024);
/** A pipe holds at most 1 MiB. */
const READS_TO_EMPTY_PIPE = 16;

/** The process id of each running command, by request id. @type {Map<number, number>} */
const running = new Map();

// Models often stop a dev server by killing every process that is named node.
process.title = 'sandbox';

/** @param {object} message */
function report(message) {
  process.stdout.write(`${JSON.stringify(message)}\n`);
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

/** @param {number} id @param {string} command */
function start(id, command) {
  // An argument cannot be longer than 128 KiB, so the command goes through a file.
  const script = `${scratchFolder}/${id}.sh`;
  fs.writeFileSync(script, command);
  const { readEnd, writeEnd } = createPipe(`${scratchFolder}/${id}.pipe`);
  const child = spawn('bash', ['-c', `eval "$(<${script})"`], {
    detached: true,
    stdio: ['ignore', writeEnd, writeEnd],
  });
  fs.closeSync(writeEnd);
  if (child.pid) running.set(id, child.pid);

  // Output past the limit, or after the exit, is still read: a background process must not block on it.
  let sent = 0;
  /** @param {number} length */
  const forward = (length) => {
    if (length > 0 && running.has(id) && sent <= Number(outputLimit)) {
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
    running.delete(id);
    fs.rmSync(script, { force: true });
    report({ id, exitCode: signal ? 128 + constants.signals[signal] : code });
  });
}

/**
 * Kills every process group in a command's session: `timeout` and job control start groups of their own.
 * @param {number} session
 */
function kill(session) {
  for (const pid of fs.readdirSync('/proc').filter(Number)) {
    try {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, 'latin1');
      const [, , group, itsSession] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (Number(itsSession) === session) process.kill(-Number(group), 'SIGKILL');
    } catch {
      // It has exited since the listing.
    }
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { type, id, command } = JSON.parse(line);
  const pid = running.get(id);
  if (type === 'run') start(id, command);
  else if (pid) kill(pid);
}
process.exit();
