import { expect, expectAccessible, test } from './fixtures';

test.use({
  variables: { DEPUTREE_MODEL_URL: undefined, DEPUTREE_MODEL_KEY: undefined, DEPUTREE_MODEL: undefined },
});

test('with no model, the demo shows a three-level crew and leaves one request to review', async ({
  owner,
  page,
  model,
}) => {
  await owner.goto('/sessions/new');
  await expect(page.getByText('This team has no default model yet')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Connect a model' })).toHaveAttribute(
    'href',
    /settings\/models$/,
  );
  await expect(page.getByRole('button', { name: 'Start session' })).toBeDisabled();
  await expect(page.getByRole('button', { name: 'Try the demo' })).toBeEnabled();
  await expectAccessible(page);

  const menu = page.getByRole('navigation', { name: 'Main' });
  await menu.getByRole('link', { name: 'Sessions' }).click();
  await expect(
    page.getByRole('list', { name: 'Get started' }).getByRole('img', { name: 'To do' }),
  ).toHaveCount(4);
  await expect(page.getByText('Scripted, needs no model')).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Try the demo' }).click();
  await expect(page.getByRole('link', { name: 'Review the changes' })).toBeVisible({ timeout: 90_000 });
  const threads = page.getByRole('treeitem');
  await expect(threads).toHaveCount(4);
  expect(await threads.evaluateAll((items) => items.map((item) => item.ariaLevel))).toEqual([
    '1',
    '2',
    '3',
    '3',
  ]);
  await expect(page).toHaveTitle(/^\(1\)\s.*Demo: get the check passing/);
  await expectAccessible(page);

  await menu.getByRole('link', { name: 'Sessions' }).click();
  const row = page.getByRole('table', { name: 'Waiting on you' }).getByRole('row', { name: /Scripted demo/ });
  await expect(row.getByRole('link', { name: 'Review' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Open change requests' })).toContainText('3 files into main');
  await expectAccessible(page);

  await menu.getByRole('link', { name: 'Inbox' }).click();
  const reviews = page.getByRole('list', { name: 'Changes to review' }).getByRole('listitem');
  await expect(reviews).toHaveCount(1);
  await expectAccessible(page);
  await reviews.getByRole('link', { name: /^Review/ }).click();
  await expect(page).toHaveURL(/\/changes\/cr_\w+/);
  expect(model.requests).toEqual([]);
});
