import { expect, it } from 'vitest';
import { reviewAndWait } from '@/server/projects/review-and-wait';
import { createSandboxes } from '@/server/sandbox/sandboxes';
import { startApp } from '@/test/app';
import { handleOf } from '@/test/crew';
import { startDemo } from './start-demo';

it.each(['bubblewrap', 'limited'])(
  'runs to one request that passes its check, in the %s shell',
  async (shell) => {
    const app = await startApp({ env: { DEPUTREE_MODEL_URL: undefined, DEPUTREE_MODEL: undefined } });
    if (shell === 'limited') {
      Object.assign(
        app.services.sandboxes,
        await createSandboxes({ hiddenFolders: [], toolchainFolders: [], bubblewrapPath: '/no/bwrap' }),
      );
    }
    expect(app.services.sandboxes.shell.kind).toBe(shell);
    const { id, projectId } = await startDemo(app.services, app.access);
    const session = handleOf(app, id);
    const tree = await session.rest();

    expect([...tree.threads.values()].map(({ depth, name }) => `${depth} ${name}`)).toEqual([
      '0 coordinator',
      '1 senior-developer',
      '2 junior-developer',
      '2 junior-developer',
    ]);
    const updates = (await session.events('change_request.updated')).map(({ request }) => request);
    expect(updates.some(({ state }) => state === 'conflicted')).toBe(true);
    expect((await session.events('call.finished')).flatMap(({ exitCode }) => exitCode ?? [])).toEqual([2, 0]);
    expect((await session.events('model.replied')).at(-1).text).toMatch(/^The check passes now/);

    expect(await app.access.db.spend.count()).toBe(0);

    const left = [...tree.changeRequests.values()].filter(({ state }) => state !== 'merged');
    expect(left).toMatchObject([{ state: 'open', targetThreadId: null, files: 3 }]);
    const merged = await reviewAndWait(app.services, app.access, id, {
      action: 'merge',
      requestId: left[0].id,
    });
    expect(merged).toMatchObject({ state: 'merged', check: { status: 'passed' } });
    expect((await startDemo(app.services, app.access)).projectId).not.toBe(projectId);
  },
);
