import { call } from '@/server/models/scripted/script';
import { expect, expectAccessible, test } from './fixtures';
import { delegate, openSession, partsOf } from './session-steps';

const PAGE = '<title>Shop</title><h1>Basket</h1><button onclick=document.body.append(`Paid.`)>Pay</button>';
const SERVE = `node -e 'require("http").createServer((_, response) => response.end(${JSON.stringify(PAGE)})).listen(4000, () => require("fs").writeFileSync("/tmp/up", ""))' &
until [ -e /tmp/up ]; do sleep 0.1; done`;

test('the web tester clicks through a page that it serves, and its screenshot shows, also on a shared link', async ({
  page,
  owner,
  model,
  newVisitor,
}) => {
  test.slow();
  model.script = ({ task, round, news: [seen] }) => {
    if (task === 'Test the shop')
      return round === 0 ? { calls: [delegate('Try paying', 'Pay', 'web-tester')] } : 'The shop is tested.';
    const steps = [
      call('Bash', { command: SERVE }),
      call('Browser', { action: 'open', url: 'http://localhost:4000/' }),
      call('Browser', { action: 'click', ref: seen.match(/button "Pay" \[ref=(\w+)/)?.[1] }),
      call('Browser', { action: 'screenshot' }),
    ];
    return steps[round] ?? (seen.includes('Paid.') ? 'Paying works.' : seen);
  };
  const sessionId = await openSession(owner, 'Test the shop');
  await expect(page.getByText('The shop is tested.')).toBeVisible({ timeout: 90_000 });

  const visitor = await newVisitor();
  await visitor.goto((await owner.trpc.team.shareLinks.create.mutate({ sessionId })).url);
  for (const viewer of [page, visitor]) {
    const { thread, transcript } = partsOf(viewer);
    await thread('Try paying').click();
    await expect(transcript.getByText('Paying works.')).toBeVisible();
    await expect(transcript.getByRole('img', { name: 'Image from Browser' })).toHaveJSProperty(
      'naturalWidth',
      1280,
    );
  }
  await expectAccessible(page);
  await partsOf(page).transcript.getByRole('button', { name: 'Enlarge' }).click();
  await expect(page.getByRole('dialog').getByRole('img', { name: 'Image from Browser' })).toBeVisible();
});
