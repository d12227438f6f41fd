import { expect, test } from 'vitest';
import { newLog } from './testing/log';

const piece = (offset, text, replyId = 'reply_1') => ({
  threadId: 'root',
  replyId,
  kind: 'text',
  offset,
  text,
});

function streaming() {
  const log = newLog();
  log.add({ type: 'turn.started' });
  log.add({ type: 'model.requested', replyId: 'reply_1', contextWindow: 0 });
  return { log, ...log.open() };
}

test('a draft that is sent again after a reconnect replaces itself', () => {
  const { store, sync } = streaming();
  sync([piece(0, 'one '), piece(4, 'two ')]);
  sync([piece(0, 'one two three '), piece(14, 'four')]);
  expect(store.draft('root').text).toBe('one two three four');
});

test('a piece after a gap is left out', () => {
  const { store, sync } = streaming();
  sync([piece(0, 'one '), piece(8, 'three')]);
  expect(store.draft('root').text).toBe('one ');
});

test('late pieces of a finished reply show neither after it nor in the next one', () => {
  const { log, store, sync } = streaming();
  log.reply('Whole');
  sync([piece(0, 'Who')]);
  expect(store.draft('root')).toBeUndefined();

  log.add({ type: 'model.requested', replyId: 'reply_2', contextWindow: 0 });
  sync([piece(0, 'Whole')]);
  expect(store.draft('root')).toMatchObject({ replyId: 'reply_2', text: '' });
});

test("a retry voids the draft, and keeps the next attempt's pieces that overtook it", () => {
  const { log, store, sync } = streaming();
  sync([piece(0, 'First attempt'), piece(0, 'Second')]);
  log.add({ type: 'model.retrying', fault: 'overloaded', problem: '', delayMs: 0 });
  sync();
  expect(store.draft('root').isVoid).toBe(true);
  sync([piece(6, ' attempt')]);
  expect(store.draft('root')).toMatchObject({ text: 'Second attempt', isVoid: false });
});

test('events that it already has change nothing', () => {
  const { log, store } = streaming();
  log.queue('Once');
  store.receive({ events: log.events, previews: [] });
  store.receive({ events: log.events, previews: [] });
  expect(store.tree.snapshot()).toEqual(log.tree.snapshot());
});

test('subscribers hear once a frame, and previews leave the threads untouched', () => {
  const { store, sync, frames } = streaming();
  const { threads } = store;
  for (let offset = 0; offset < 100; offset++) sync([piece(offset, 'x')]);
  expect(frames).toHaveLength(1);
  expect(store.threads).toBe(threads);
});
