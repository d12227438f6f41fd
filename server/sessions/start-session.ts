import { toSessionWrite } from '@/server/db/log/rows';
import { checkCommand } from '@/server/engine/check-command';
import { type CrewRequest, resolveCrew } from '@/server/profiles/crew';
import type { Budget } from '@/server/protocol/budget';
import type { Command } from '@/server/protocol/commands';
import type { EventBody, SessionEvent } from '@/server/protocol/events';
import { newId } from '@/server/protocol/ids';
import { DEFAULT_ROLE } from '@/server/protocol/model-settings';
import { INHERIT_MODEL } from '@/server/protocol/profile';
import { found } from '@/server/protocol/refusal';
import type { SessionOptions, SessionSettings } from '@/server/protocol/session-settings';
import { EMPTY_SNAPSHOT, SessionTree } from '@/server/protocol/session-tree';
import type { Services } from '@/server/services';
import type { Access } from '@/server/teams/access';
import { mayWrite } from '@/server/workspace/placement';
import { storeCrew } from './crews';
import { type SessionRecord, titleColumns, toSessionRecord } from './records';
import { enqueue, titleFrom } from './submit';

export interface SessionRequest {
  /** The coordinator's profile. */
  profile: Pick<CrewRequest, 'ref' | 'version' | 'override'>;
  options: SessionOptions;
  headless: boolean;
  demo?: boolean;
  title?: string;
  /** Without a branch, the project's default one. */
  project?: { id: string; branch?: string };
  environmentId?: string;
  metadata?: Record<string, string>;
  budget?: Budget;
  /** Stored with the session, as if submitted at once. */
  commands?: Command[];
}

/** Creates a session with its coordinator, which starts at the first message. */
export async function startSession(
  services: Services,
  access: Access,
  request: SessionRequest,
): Promise<SessionRecord> {
  const { db, actor } = access;
  const { options, commands = [], budget } = request;
  const id = newId('sesn');
  const crew = await resolveCrew(db, request.profile);
  const root = found(crew.members[crew.root], 'The profile');
  const settings: SessionSettings = { ...options, headless: request.headless, demo: request.demo ?? false };

  const threadId = newId('sthr');
  const { name, model } = root.profile;
  const opening: EventBody[] = [
    {
      type: 'thread.created',
      identity: {
        parentId: null,
        depth: 0,
        name,
        description: '',
        crew: await storeCrew(db, crew),
        memberKey: crew.root,
        profileId: root.canonicalId,
        model: model === INHERIT_MODEL ? DEFAULT_ROLE : model,
      },
      folder: { ownerId: threadId, writable: mayWrite(root, settings) },
    },
    ...(budget ? [{ type: 'session.budget', budget, actor } as const] : []),
  ];
  const at = Date.now();
  const events = opening.map(
    (body, index): SessionEvent => ({ seq: index + 1, id: newId('sevt'), threadId, at, ...body }),
  );
  const tree = new SessionTree(EMPTY_SNAPSHOT);
  for (const event of events) tree.apply(event);
  for (const command of commands) checkCommand(tree, command, services.config.limits);

  const claim = { teamId: db.teamId, sessionId: id, epoch: 0 };
  const { session, inserts } = toSessionWrite(claim, {
    events,
    ...tree.snapshot(),
    artifacts: [],
    inputIds: [],
  });
  const row = await db.transaction(async (tx) => {
    const created = await tx.session.create({
      data: {
        id,
        teamId: db.teamId,
        ...titleColumns(request.title ?? titleFrom(commands)),
        profileId: root.id,
        profileName: name,
        creatorId: actor.id,
        creatorName: actor.name,
        projectId: request.project?.id,
        environmentId: request.environmentId,
        settings: JSON.stringify(settings),
        metadata: JSON.stringify(request.metadata ?? {}),
        seq: session.seq,
        status: session.status,
        state: session.state,
      },
    });
    await tx.thread.createMany({ data: inserts.Thread });
    await tx.event.createMany({ data: inserts.Event });
    await enqueue(access, tx, id, commands);
    return created;
  });
  services.bus.tellTeam(db.teamId, { type: 'session_changed', sessionId: id });
  if (commands.length > 0) await services.ownership.wake(id);
  return toSessionRecord(row);
}
