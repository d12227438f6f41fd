import { expect, expectAccessible, test } from './fixtures';

/** The least that passes for a server with one tool. */
const SERVER = `node -e 'require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, params } = JSON.parse(line);
  const tools = [{ name: "search", description: "Searches as " + process.env.WHO, inputSchema: { type: "object" } }];
  const result = { ...params, serverInfo: { name: "docs", version: "1" }, capabilities: { tools: {} }, tools };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
})'`.replace(/\s+/g, ' ');

test('the operator adds MCP servers, tests them and gives one to a profile', async ({ owner, model }) => {
  const { page, goto, trpc } = owner;
  const dialog = page.getByRole('dialog');
  await goto('/settings/mcp');
  await page.getByRole('button', { name: 'Add server' }).click();
  await dialog.getByLabel('Name').fill('tracker');
  await dialog.getByLabel('URL', { exact: true }).fill(`${model.url}/mcp`);
  await dialog.getByLabel('Bearer token').fill('token-that-stays-secret');
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Test tracker' }).click();
  await expect(page.getByText('The MCP server "tracker" answered HTTP')).toBeVisible();

  await page.getByRole('button', { name: 'Add server' }).click();
  await dialog.getByLabel('Name').fill('docs');
  await dialog.getByLabel('Kind').selectOption('stdio');
  await dialog.getByLabel('Command', { exact: true }).fill(SERVER);
  await dialog.getByLabel('Secret variables').fill('WHO=support');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Test docs' }).click();
  await expect(page.getByRole('definition')).toHaveText('Searches as support');
  await page.getByRole('switch', { name: 'Enable tracker' }).click();
  await expect(page.getByText('Disabled')).toBeVisible();
  await expectAccessible(page);

  await trpc.acp.save.mutate({ name: 'codex', command: 'true', isNew: true });
  const { id } = await trpc.profile.create.mutate({
    profile: { name: 'scout', tools: ['Read', 'WebSearch'] },
  });
  const saved = async () => (await trpc.profile.get.query({ id })).profile;
  await goto('/profiles/global/scout');
  await page.getByRole('checkbox', { name: 'docs' }).click();
  await page.getByLabel('Policy for docs').selectOption('allow');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect.poll(saved).toMatchObject({ mcpServers: [{ name: 'docs', policy: 'allow' }] });

  await page.getByLabel('Runs on').selectOption('codex');
  await page.getByRole('checkbox', { name: 'May change the workspace' }).click();
  await page.getByRole('button', { name: 'Save' }).click();
  await expect
    .poll(saved)
    .toMatchObject({ tools: [], external: { connection: 'codex', mutatesWorkspace: true } });

  await goto('/settings/mcp');
  await page.getByRole('button', { name: 'Remove tracker' }).click();
  await page.getByRole('button', { name: 'Remove', exact: true }).click();
  await expect(page.getByRole('main').getByRole('heading', { level: 3 })).toHaveText(['docs']);
});
