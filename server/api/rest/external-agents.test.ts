import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect, installTestAgent } from '@/server/acp/testing/connect';
import { createProfile } from '@/server/profiles/store';
import { profileSchema } from '@/server/protocol/profile';
import { isDone, message, ofType, startRest } from './testing/client';

test("an external agent's overlapping calls and late approvals each show once, before their results", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'acp-agent-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const { app, open, rawStream } = await startRest();
  await connect(app, await installTestAgent(folder));
  const external = { connection: 'guest', mutatesWorkspace: true };
  const profile = profileSchema.parse({ name: 'guest', tools: [], external });
  const session = await open(await createProfile(app.access, { profile }));

  const events = [...(await session.turn(message('look'))), ...(await session.turn(message('edit')))];
  const [tool_use_id] = events.at(-1).stop_reason.event_ids;
  events.push(...(await session.turn({ type: 'user.tool_confirmation', tool_use_id, result: 'allow' })));

  const uses = ofType(events, 'agent.tool_use');
  expect(uses.map(({ evaluated_permission }) => evaluated_permission)).toEqual(['allow', 'allow', 'ask']);
  expect(events.filter(({ type }) => type.startsWith('agent.tool_'))).toMatchObject(
    uses.flatMap(({ id }) => [{ id }, { tool_use_id: id }]),
  );
  expect(await session.list({ limit: 1 })).toEqual(events);
  const resumed = await rawStream(`/v1/sessions/${session.id}/events/stream`, {
    'last-event-id': uses[1].id,
  });
  expect((await resumed.until(isDone))[0]).toMatchObject({ tool_use_id: uses[1].id });
});
