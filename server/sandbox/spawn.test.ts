import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { openWorkspace, sandboxesWith, temporaryFolder, writeFiles } from './testing/workspace';

const sandboxes = await sandboxesWith('bubblewrap');

describe('a long-lived process', () => {
  it('gets its input and variables, and gives both outputs whole', async () => {
    const { sandbox } = openWorkspace(sandboxes);
    const child = await sandbox.spawn('cat; echo "$WORD" >&2; exit 3', { env: { WORD: 'a "b"' } });
    const input = Buffer.alloc(3_000_000, 'é\0\n');
    child.stdin.end(input);
    const [stdout, stderr] = await Promise.all([buffer(child.stdout), text(child.stderr)]);
    expect([stdout.equals(input), stderr, await child.exited]).toEqual([true, 'a "b"\n', 3]);
  });

  it("shares the commands' loopback, and ends when killed or with its sandbox", async () => {
    const { sandbox, run } = openWorkspace(sandboxes);
    const server = await sandbox.spawn(
      `node -e "require('http').createServer((_, r) => r.end('hi')).listen(8123, () => console.log('up'))"`,
    );
    const flood = await sandbox.spawn('yes');
    await once(server.stdout, 'data');
    const { output } = await run(
      `node -e "fetch('http://localhost:8123').then(r => r.text()).then(console.log)"`,
    );
    expect(output).toBe('hi\n');
    flood.kill();
    expect(await flood.exited).toBe(137);
    expect(flood.stdout.readableLength).toBeLessThan(2_000_000);
    await sandbox.close();
    expect(await server.exited).toBe(137);
  });

  it('sees a granted folder, read-only', async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { 'agent.txt': 'here' });
    const { sandbox } = openWorkspace(sandboxes, {}, { folders: [folder] });
    const child = await sandbox.spawn(`cat ${folder}/agent.txt; touch ${folder}/new`);
    expect([await text(child.stdout), await child.exited]).toEqual(['here', 1]);
  });

  it('is refused by the limited shell', async () => {
    const { sandbox } = openWorkspace(await sandboxesWith('limited'));
    await expect(sandbox.spawn('cat')).rejects.toThrow('The limited shell cannot start programs');
  });
});
