import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { sessionFolder } from '@/server/workspace/plain-folder';
import { call, gate, startCrew } from '@/test/crew';
import { DATABASES } from '@/test/databases';
import { archiveSession, deleteSession, updateSession } from './manage-session';
import { getSession } from './records';

describe.each(DATABASES)('on %s', (database) => {
  it('keeps every key of metadata patches that come at once', async () => {
    const { app, id } = await startCrew({ lead: {} }, { database, text: '' });
    const patch = (key) =>
      updateSession(app.services, app.access, id, { metadata: (now) => ({ ...now, [key]: key }) });
    await Promise.all([...'abcde'].map(patch));
    expect(Object.keys((await getSession(app.access.db, id)).metadata).sort()).toEqual([...'abcde']);
  });

  it('archives or deletes a session only at rest, and deletes its rows and files but not its spend', async () => {
    const reply = gate();
    const session = await startCrew(
      { lead: { says: [call('Write', { file_path: 'a', content: '' }), reply.after('Done.')] } },
      { database },
    );
    const { services, access, dataDir } = session.app;
    const folder = sessionFolder(dataDir, { teamId: access.db.teamId, id: session.id });
    for (const end of [archiveSession, deleteSession])
      await expect(end(services, access, session.id)).rejects.toThrow(/running session/);
    reply.open();
    await session.rest();

    await archiveSession(services, access, session.id);
    await expect(session.send('More')).rejects.toThrow(/archived/);
    expect(existsSync(folder)).toBe(true);
    await deleteSession(services, access, session.id);
    expect([await access.db.event.count(), await access.db.spend.count(), existsSync(folder)]).toEqual([
      0,
      1,
      false,
    ]);
  });
});
