import { expect, test } from 'vitest';
import { Outbox } from './outbox';

const piece = (offset, text) => ({ threadId: 'sthr_1', replyId: 'sevt_1', kind: 'text', offset, text });

function slowReader(drafts = []) {
  const updates = [];
  let acknowledge = () => {};
  const outbox = new Outbox({
    signal: new AbortController().signal,
    drafts: () => drafts,
    send(update) {
      updates.push(update);
      return new Promise((resolve) => (acknowledge = resolve));
    },
  });
  return { outbox, updates, acknowledge: () => acknowledge() };
}

test('tokens that come before an acknowledgement go out as one piece', async () => {
  const { outbox, updates, acknowledge } = slowReader();
  for (let offset = 0; offset < 1000; offset++) outbox.addPreview(piece(offset, 'x'));
  acknowledge();
  await expect
    .poll(() => updates.map(({ previews }) => previews))
    .toEqual([[piece(0, 'x')], [piece(1, 'x'.repeat(999))]]);
});

test('a reader that missed pieces gets the draft whole', () => {
  const { outbox, updates } = slowReader([piece(0, 'one two three')]);
  outbox.addPreview(piece(8, 'three'));
  expect(updates).toEqual([{ events: [], previews: [piece(0, 'one two three')] }]);
});

test('takes no more events while too many wait for the reader', async () => {
  const { outbox, updates, acknowledge } = slowReader();
  const page = Array.from({ length: 500 }, (_, seq) => ({ seq }));
  await outbox.addEvents(page);
  const sentOnceTaken = outbox.addEvents(page).then(() => updates.length);
  acknowledge();
  expect(await sentOnceTaken).toBe(2);
});
