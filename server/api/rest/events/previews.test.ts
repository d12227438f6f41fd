import { expect, test } from 'vitest';
import { Previews } from './previews';

const piece = (offset, text, extra = {}) => ({
  threadId: 't',
  replyId: 'r',
  kind: 'text',
  offset,
  text,
  ...extra,
});
const shown = (previews, ...pieces) =>
  pieces.flatMap((each) => previews.show(each)).map((event) => event.delta?.content.text ?? event.event.id);

test('a preview stops when a retry starts the text again', () => {
  const previews = new Previews('t', ['agent.message']);
  expect(shown(previews, piece(0, 'ab'), piece(0, 'xy'), piece(2, 'z'))).toEqual(['r', 'ab']);
});

test('a reply that the stream is already past has no preview', () => {
  const previews = new Previews('t', ['agent.message']);
  previews.notice({ type: 'model.replied', threadId: 't' });
  expect(shown(previews, piece(0, 'old'))).toEqual([]);
  previews.notice({ type: 'model.requested', threadId: 't', replyId: 'next' });
  expect(shown(previews, piece(0, 'old'), piece(0, 'new', { replyId: 'next' }))).toEqual(['next', 'new']);
});

test('thinking is announced without its text, and other threads are left out', () => {
  const previews = new Previews('t', ['agent.message', 'agent.thinking']);
  const pieces = [piece(0, 'Hm', { kind: 'reasoning' }), piece(0, 'Hi', { threadId: 'other' })];
  expect(shown(previews, ...pieces)).toEqual(['r_thinking']);
});
