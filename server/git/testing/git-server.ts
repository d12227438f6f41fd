import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { git, gitEnvironment, temporaryFolder } from './native-git';

/** Serves on a free loopback port until the running test ends. Returns the origin. */
export async function serveOnLoopback(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface GitServer {
  origin: string;
  /** The `Authorization` header of each request so far. */
  authorizations: (string | undefined)[];
  /** Adds a bare repository: a clone of a checkout, or an empty one. */
  host(name: string, checkout?: string): { url: string; folder: string };
}

/** A real `git http-backend` that takes pushes. With a token, every request needs it as its password. */
export async function startGitServer({ token }: { token?: string } = {}): Promise<GitServer> {
  const root = temporaryFolder();
  const authorizations: GitServer['authorizations'] = [];
  const origin = await serveOnLoopback((request, response) => {
    const { authorization } = request.headers;
    authorizations.push(authorization);
    const credentials = Buffer.from(authorization?.replace('Basic ', '') ?? '', 'base64').toString();
    if (token === undefined || credentials.endsWith(`:${token}`)) void runBackend(root, request, response);
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  return {
    origin,
    authorizations,
    host(name, checkout) {
      if (checkout) git(root, 'clone', '--quiet', '--bare', checkout, name);
      else git(root, 'init', '--quiet', '--bare', '--initial-branch=main', name);
      return { url: `${origin}/${name}`, folder: join(root, name) };
    },
  };
}

async function runBackend(root: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [path, query = ''] = (request.url ?? '').split('?');
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...gitEnvironment,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'test',
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  // The backend closes its input early when it turns a request down.
  request.pipe(backend.stdin).on('error', () => request.resume());
  const output = await buffer(backend.stdout);
  const blank = output.indexOf('\r\n\r\n');
  const lines = output.toString('latin1', 0, blank).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(blank + 4));
}
