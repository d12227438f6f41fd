import { expect, test } from './fixtures';
import { gate, openSession, partsOf } from './session-steps';

const LINES = Array.from({ length: 4000 }, (_, index) => `line ${String(index).padStart(4, '0')}`);
// It streams for longer than a test may last, so every step happens in the middle of it.
const ENDLESS = { text: LINES.join('\n\n'), chunks: LINES.length, chunkDelayMs: 50 };

/** Waits until more lines than `count` are shown, and checks that they are the reply's first, each once. */
async function expectMoreThan(transcript, count: number): Promise<number> {
  const lines = transcript.getByText(/line \d{4}/);
  await expect.poll(() => lines.count()).toBeGreaterThan(count);
  const shown = await lines.allTextContents();
  expect(shown).toEqual(LINES.slice(0, shown.length));
  return shown.length;
}

test('a reload or a dropped socket in the middle of a reply shows no gap and no duplicate', async ({
  page,
  owner,
  model,
}) => {
  let isOnline = true;
  const sockets = [];
  await page.route('**/socket.io/**', (route) => (isOnline ? route.continue() : route.abort()));
  await page.routeWebSocket('**/socket.io/**', (socket) =>
    isOnline ? sockets.push(socket, socket.connectToServer()) : socket.close(),
  );
  model.script = () => ENDLESS;
  const sessionId = await openSession(owner, 'Count the lines');
  const { transcript, status } = partsOf(page);

  let count = await expectMoreThan(transcript, 5);
  await page.reload();
  count = await expectMoreThan(transcript, count + 5);

  isOnline = false;
  await Promise.all(sockets.map((socket) => socket.close()));
  await expect(status).toHaveText('Reconnecting…');
  await owner.trpc.mailbox.send.mutate({ sessionId, text: 'Sent while away' });
  isOnline = true;
  await expect(page.getByRole('list', { name: 'Queued messages' }).getByRole('listitem')).toHaveText([
    /Sent while away/,
  ]);
  count = await expectMoreThan(transcript, count + 20);

  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await expect(transcript.getByText('This reply was cut off')).toBeVisible();
  await expectMoreThan(transcript, count - 1);
});

test('the transcript follows new output until the reader scrolls away, and offers a way back', async ({
  page,
  owner,
  model,
}) => {
  model.script = () => ENDLESS;
  await openSession(owner, 'Count the lines');
  const { transcript } = partsOf(page);
  const below = () => transcript.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  const back = page.getByRole('button', { name: 'Jump to the latest' });
  await expectMoreThan(transcript, 50);
  await expect.poll(below).toBeLessThan(40);
  await expect(back).toBeHidden();

  await transcript.hover();
  await page.mouse.wheel(0, -100_000);
  await expect(transcript.getByText('line 0000')).toBeInViewport();
  await expectMoreThan(transcript, (await expectMoreThan(transcript, 0)) + 10);
  await expect(transcript.getByText('line 0000')).toBeInViewport();

  await back.click();
  await expectMoreThan(transcript, (await expectMoreThan(transcript, 0)) + 10);
  await expect.poll(below).toBeLessThan(40);
  await expect(back).toBeHidden();
});

test('two people in two browsers share one live session, and a viewer only watches', async ({
  page,
  owner,
  addPerson,
  model,
}) => {
  const first = gate();
  model.script = async ({ news }) => first.opened.then(() => `Heard: ${news}`);
  const member = await addPerson('member', 'Colleague');
  const sessionId = await openSession(owner, 'Begin');
  await member.goto(`/sessions/${sessionId}`);
  const [ours, theirs] = [partsOf(page), partsOf(member.page)];

  await theirs.send('From the other browser');
  await expect(page.getByRole('list', { name: 'Queued messages' })).toContainText('From the other browser');
  await member.page.getByRole('button', { name: 'Pause this thread' }).click();
  await expect(ours.transcript.getByText('Paused by Colleague.')).toBeVisible();
  first.open();
  await expect(ours.status).toHaveText('Held');
  await page.getByRole('button', { name: 'Resume', exact: true }).click();
  for (const { transcript } of [ours, theirs]) {
    await expect(transcript.getByText(/^Heard/)).toHaveText([
      'Heard: Begin',
      'Heard: From the other browser',
    ]);
  }
  await owner.trpc.session.rename.mutate({ sessionId, title: 'Ours' });
  await expect(member.page.getByRole('heading', { level: 1 })).toHaveText('Ours');

  const viewer = await addPerson('viewer');
  await viewer.goto(`/sessions/${sessionId}`);
  await expect(viewer.page.getByText('Heard: Begin')).toBeVisible();
  await expect(partsOf(viewer.page).composer).toBeHidden();
  await expect(viewer.page.getByRole('button', { name: /Share|Retry|Pause|Stop/ })).toHaveCount(0);

  await page.getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name: 'Delete…' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await expect(member.page.getByText('This session was deleted')).toBeVisible();
  await expect(page).toHaveURL(`/t/${owner.teamId}`);
});
