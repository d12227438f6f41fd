import { expect, it } from 'vitest';
import { archiveSession } from '@/server/sessions/manage-session';
import { call, startCrew } from '@/test/crew';
import { addTeam, DATABASES } from '@/test/databases';
import { inboxSummary, listAsks } from './inbox';

it.each(DATABASES)(
  "shows a grandchild's approval to its team until it no longer waits, on %s",
  async (database) => {
    const delegatingTo = (name) => ({
      roster: [name],
      says: [call('Agent', { agent_id: name, prompt: 'Go' })],
    });
    const session = await startCrew(
      {
        lead: delegatingTo('senior'),
        senior: delegatingTo('junior'),
        junior: { says: [call('Write', { file_path: 'a.txt', content: 'a' })] },
      },
      { database, text: 'Write a file', options: { ceiling: 'ask' } },
    );
    await session.rest();
    const { services, access } = session.app;
    expect(await listAsks(access.db)).toMatchObject([
      {
        ask: { kind: 'approval', tool: 'Write' },
        session: { id: session.id, title: 'Write a file' },
        thread: { name: 'junior' },
      },
    ]);
    expect(await inboxSummary(access.db)).toMatchObject({ asks: 1, newest: [{ kind: 'approval' }] });

    const empty = { asks: 0, reviews: 0, hosts: 0, newest: [] };
    expect(await inboxSummary((await addTeam(services.database)).db)).toEqual(empty);
    await archiveSession(services, access, session.id);
    expect(await inboxSummary(access.db)).toEqual(empty);
  },
);
