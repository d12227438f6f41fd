import { expect, it } from 'vitest';
import { readConfig } from '@/server/config';
import { readArtifact } from '@/server/db/log/reading';
import { call, startCrew } from '@/test/crew';
import { findBrowser, webToolProblems } from '../availability';
import { startSite } from '../testing/site';

const PAGE = `<title>Shop</title>
<label>Name <input></label>
<label>Size <select><option>Small<option>Large</select></label>
<button onclick="order()">Order</button> <button onclick="if (confirm('Sure?')) missing()">Break</button>
<a href="/" target="_blank">Again</a>
<p></p>
<script>
  const [name_, size, note] = document.querySelectorAll('input, select, p');
  const order = async () => note.textContent = await (await fetch('/order')).text() + size.value + ' for ' + name_.value;
  name_.onkeydown = ({ key }) => key === 'Enter' && console.error('Enter at width ' + innerWidth);
</script>`;
const SERVER = `require('http').createServer(({ url }, response) => {
  response.setHeader('content-type', 'text/html');
  if (url === '/order') setTimeout(() => response.end('Ordered '), 400);
  else response.end(require('fs').readFileSync('page.html'));
}).listen(4000, () => require('fs').writeFileSync('/tmp/up', ''))`;

const browser = (action, more) => call('Browser', { action, ...more });
const on =
  (action, label, more) =>
  ({ news }) =>
    browser(action, { ref: news[0].match(new RegExp(`"${label}".*ref=(\\w+)`))[1], ...more });

it.skipIf(!findBrowser(readConfig({})))(
  'clicks through a page that is served in its sandbox, and reaches nothing else',
  { timeout: 180_000 },
  async ({ skip }) => {
    const outside = await startSite({});
    const steps = {
      page: call('Write', { file_path: 'page.html', content: PAGE }),
      server: call('Write', { file_path: 'server.cjs', content: SERVER }),
      serve: call('Bash', { command: 'node server.cjs & until [ -e /tmp/up ]; do sleep 0.1; done' }),
      early: browser('read'),
      remote: browser('open', { url: 'https://shop.example/' }),
      host: browser('open', { url: outside.url }),
      open: browser('open', { url: 'http://localhost:4000/', width: 375 }),
      type: on('type', 'Name', { text: 'Ada' }),
      press: browser('press', { key: 'Enter' }),
      choose: on('type', 'Size', { text: 'Large' }),
      order: on('click', 'Order'),
      fault: on('click', 'Break'),
      stale: browser('click', { ref: 'e999' }),
      screenshot: browser('screenshot'),
      popup: on('click', 'Again'),
      crash: call('Bash', {
        command: 'for p in /proc/[0-9]*; do grep -qs ^chrom $p/comm && kill -9 $(basename $p); done; true',
      }),
      lost: browser('read'),
      reopen: browser('open', { url: 'file:///workspace/page.html' }),
    };
    const session = await startCrew({
      tester: { tools: ['Write', 'Bash', 'Browser'], says: [...Object.values(steps), 'Done.'] },
    });
    skip(Boolean(webToolProblems(session.app.services).Browser));
    await expect.poll(async () => (await session.tree()).state.status, { timeout: 170_000 }).toBe('idle');
    const results = session.heard('tester').slice(1);

    expect(Object.fromEntries(Object.keys(steps).map((name, at) => [name, results[at]]))).toMatchObject({
      early: expect.stringContaining('No page is open'),
      remote: expect.stringContaining('reaches only your sandbox'),
      host: expect.stringContaining('Nothing listens at that address'),
      open: expect.stringContaining('Page: Shop (http://localhost:4000/)'),
      press: expect.stringContaining('Console error: Enter at width 375'),
      order: expect.stringContaining('Ordered Large for Ada'),
      fault: expect.stringMatching(/dialog \(confirm\): Sure\?\nUncaught error: missing is not defined/),
      stale: expect.stringMatching(/no element e999[\s\S]*button "Order"/),
      popup: expect.stringContaining('A new window opened'),
      lost: expect.stringMatching(/No page is open|crashed/),
      reopen: expect.stringContaining('Page: Shop (file:///workspace/page.html)'),
    });
    expect(outside.requests).toEqual([]);
    const [{ imageId }] = (await session.events('call.finished')).filter((event) => event.imageId);
    expect(await readArtifact(session.app.access.db, session.id, imageId)).toMatch(
      /^data:image\/jpeg;base64,\/9j\//,
    );
  },
);

it.skipIf(!findBrowser(readConfig({})))('can be interrupted while a page is frozen', async ({ skip }) => {
  const says = [
    call('Write', { file_path: 'page.html', content: '<button onclick="for (;;);">Spin</button>' }),
    browser('open', { url: 'file:///workspace/page.html' }),
    on('click', 'Spin'),
  ];
  const session = await startCrew({ tester: { tools: ['Write', 'Browser'], says } });
  skip(Boolean(webToolProblems(session.app.services).Browser));
  await expect.poll(() => session.events('call.started'), { timeout: 60_000 }).toHaveLength(3);
  await session.command({ type: 'interrupt' });
  await session.rest();
  expect((await session.events('call.finished')).map(({ status }) => status)).toEqual([
    'ok',
    'ok',
    'interrupted',
  ]);
});

it('says why there is no browser', () => {
  const problem = (variables, shell) =>
    webToolProblems({ config: readConfig(variables), sandboxes: { shell } }).Browser;
  expect(problem({}, { kind: 'limited', reason: 'No bwrap.', fix: 'Install it.' })).toContain(
    'No bwrap. Install it.',
  );
  expect(problem({ DEPUTREE_BROWSER: '/nowhere/chrome' }, { kind: 'bubblewrap' })).toContain(
    'DEPUTREE_BROWSER',
  );
});
