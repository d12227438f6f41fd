import type { Rows } from '@/server/db/database';
import type { TeamDb } from '@/server/db/team-db';
import type { Repository } from '@/server/git/repository/repository';
import type { ChangeRequest } from '@/server/protocol/change-request';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { getSession, type SessionRecord } from '@/server/sessions/records';
import { projectRow } from './records';
import { openRepository } from './storage';

export interface SessionRepository {
  session: SessionRecord;
  project: Rows.Project;
  repository: Repository;
  /** The project's branch that the session's work merges into. */
  targetBranch: string;
}

export async function openSessionRepository(
  { config }: Pick<Services, 'config'>,
  db: TeamDb,
  sessionId: string,
): Promise<SessionRepository> {
  const session = await getSession(db, sessionId);
  if (!session.settings.project)
    throw new Refusal('invalid', 'This session has no branch, because it does not run on a project.');
  const { id, branch: targetBranch } = session.settings.project;
  const project = await projectRow(db, id);
  return { session, project, targetBranch, repository: await openRepository(config.dataDir, project) };
}

export async function getChangeRequest(db: TeamDb, sessionId: string, id: string): Promise<ChangeRequest> {
  const row = await db.changeRequest.findFirst({ where: { id, sessionId }, select: { body: true } });
  return JSON.parse(found(row, `Change request ${id}`).body);
}
