import { expect, it, onTestFinished } from 'vitest';
import { call, gate, startCrew } from '@/test/crew';
import { followSession } from './follow';

const BUSY = { lead: { says: [...Array(8).fill(call('ListDirectory', { path: '.' })), 'Done.'] } };

function follow(session, { bus = session.app.services.bus, ...follower } = {}) {
  const seqs = [];
  const stop = new AbortController();
  const ended = followSession(bus, session.app.access.db, session.id, {
    afterSeq: 0,
    isAllowed: async () => true,
    signal: stop.signal,
    onEvents: (events) => void seqs.push(...events.map(({ seq }) => seq)),
    ...follower,
  });
  onTestFinished(async () => {
    stop.abort();
    await ended;
  });
  return { seqs, ended };
}

it('gives each event once and in order, though the bus drops and repeats notices', async () => {
  const session = await startCrew(BUSY, { text: '' });
  const { bus } = session.app.services;
  let count = 0;
  const unreliable = (listener) => (notice) => {
    const isLast = notice.events?.at(-1)?.status === 'idle';
    if (isLast || ++count % 3 === 0) for (const _ of [1, 2]) listener(notice);
  };
  const { seqs } = follow(session, {
    bus: { ...bus, onSession: (id, listener) => bus.onSession(id, unreliable(listener)) },
  });
  await session.send('Go');
  await session.rest();
  const all = (await session.events()).map(({ seq }) => seq);
  await expect.poll(() => seqs).toEqual(all);
});

it('shows a reply from its start to someone who joins in the middle', async () => {
  const session = await startCrew({
    lead: { says: [{ text: 'Half a reply', finish: 'stall', chunkDelayMs: 1 }] },
  });
  await expect.poll(() => session.app.services.bus.drafts(session.id)[0]?.text).toBe('Half a reply');
  const previews = [];
  follow(session, { onPreview: (preview) => void previews.push(preview) });
  await expect.poll(() => previews).toMatchObject([{ offset: 0, text: 'Half a reply' }]);
});

it('does not hold the session up for a reader that has stopped reading', async () => {
  const session = await startCrew(BUSY, { text: '' });
  const reading = gate();
  follow(session, { onEvents: reading.after() });
  await session.send('Go');
  expect((await session.rest()).state.status).toBe('idle');
  reading.open();
});

it('ends as soon as access does', async () => {
  const session = await startCrew(BUSY, { text: '' });
  const { ended } = follow(session, { isAllowed: async () => false });
  session.app.services.bus.tellTeam(session.app.access.db.teamId, { type: 'access_changed' });
  expect(await ended).toBe('forbidden');
});
