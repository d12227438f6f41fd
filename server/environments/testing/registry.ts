import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { temporaryFolder, writeFiles } from '@/server/sandbox/testing/workspace';

/** Serves on a loopback address until the test ends. */
export async function serve(listener, address = '127.0.0.1') {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    listener(request, response);
  });
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `${address}:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

/** An npm registry with one package, `shout`, whose function puts a text in capitals. */
export async function startRegistry(address) {
  const manifest = { name: 'shout', version: '1.0.0' };
  const folder = temporaryFolder();
  writeFiles(folder, {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = (text) => text.toUpperCase();',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: folder });
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const registry = await serve(({ url }, response) => {
    if (url === '/shout.tgz') return response.end(tarball);
    if (url !== '/shout') return response.writeHead(404).end('{}');
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry.url}/shout.tgz`, integrity } } };
    response.setHeader('content-type', 'application/json');
    return response.end(JSON.stringify({ name: 'shout', 'dist-tags': { latest: '1.0.0' }, versions }));
  }, address);
  return registry;
}
