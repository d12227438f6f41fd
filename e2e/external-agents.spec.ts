import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installTestAgent } from '@/server/acp/testing/connect';
import { expect, expectAccessible, test } from './fixtures';
import { partsOf } from './session-steps';

let folder;
test.beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'acp-agent-'));
});
test.afterAll(() => rm(folder, { recursive: true }));

test('the operator connects an agent, a person approves its edit, and disabling it keeps its profile', async ({
  owner,
  page,
}) => {
  const { command, secrets } = await installTestAgent(folder);
  await owner.goto('/settings/agents');
  await page.getByRole('button', { name: 'New connection' }).click();
  await page.getByLabel('Name').fill('guest');
  await page.getByLabel('Command').fill(command);
  await page.getByLabel('Folders').fill(folder);
  await page.getByLabel('Hosts').fill('localhost');
  await page.getByLabel('Secrets').fill(`TOKEN=${secrets.TOKEN}`);
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('Must be a host and a port')).toBeVisible();
  await page.getByLabel('Hosts').fill('');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('1 secret')).toBeVisible();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expectAccessible(page);

  const external = { connection: 'guest', mutatesWorkspace: true };
  await owner.trpc.profile.create.mutate({ profile: { name: 'guest', tools: [], external } });
  const { id } = await owner.trpc.dashboard.start.mutate({ text: 'look', profile: 'global/guest' });
  await owner.goto(`/sessions/${id}`);
  await expect(page.getByText('All seen.')).toBeVisible();
  await partsOf(page).send('edit');
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect(page.getByText('allow_once')).toBeVisible();

  await owner.goto('/settings/agents');
  await page.getByRole('switch', { name: 'Enable guest' }).click();
  await expect(page.getByText('Disabled')).toBeVisible();
  await owner.goto('/profiles');
  await expect(page.getByText('The ACP connection "guest" is disabled.')).toBeVisible();
});
