import type { Rows } from '@/server/db/database';
import type { TeamTables } from '@/server/db/team-db';
import { found } from '@/server/protocol/refusal';
import type { SessionSettings } from '@/server/protocol/session-settings';
import type { SessionState } from '@/server/protocol/session-tree';

/** A session without its threads. */
export interface SessionRecord extends Omit<Rows.Session, 'settings' | 'metadata' | 'state' | Internal> {
  settings: SessionSettings;
  metadata: Record<string, string>;
  state: SessionState;
}

type Internal = 'searchTitle' | 'epoch' | 'seq' | 'status';

export function toSessionRecord(row: Rows.Session): SessionRecord {
  const {
    searchTitle: _searchTitle,
    epoch: _epoch,
    seq: _seq,
    status: _status,
    settings,
    metadata,
    state,
    ...rest
  } = row;
  return {
    ...rest,
    settings: JSON.parse(settings),
    metadata: JSON.parse(metadata),
    state: JSON.parse(state),
  };
}

export async function getSession(db: TeamTables, id: string): Promise<SessionRecord> {
  return toSessionRecord(found(await db.session.findUnique({ where: { id } }), `Session ${id}`));
}

export function titleColumns(title: string) {
  return { title, searchTitle: title.toLowerCase() };
}
