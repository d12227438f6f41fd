import { newId } from '@/server/protocol/ids';
import { sessionOptionsSchema } from '@/server/protocol/session-settings';
import { createSession } from '@/server/sessions/create-session';
import { crewOf, handleOf } from '@/test/crew';
import { withMcpTools } from '../crew-tools';

/** A session of these agents, with their servers listed as at any start. */
export async function startWithMcp(app, agents, options = {}) {
  const { services, access } = app;
  const { id } = await createSession(services, access, {
    id: newId('sesn'),
    crew: await withMcpTools(services, access.db, crewOf(agents)),
    settings: { ...sessionOptionsSchema.parse(options), headless: false, demo: false },
    commands: [{ type: 'message', text: 'Go' }],
  });
  return handleOf(app, id);
}
