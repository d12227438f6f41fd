import type { Batch } from '@/server/protocol/batch';
import type { Client } from '../driver';
import type { GroupCommitter } from './group-commit';
import type { Claim } from './rows';

/** What session owners need across teams: finding work, claiming it, and appending. */
export class SessionLog {
  constructor(
    private readonly client: Client,
    private readonly committer: GroupCommitter,
  ) {}

  /** The sessions that were running when last written, or have input waiting. */
  async dueSessionIds(): Promise<string[]> {
    const running = await this.client.session.findMany({
      where: { status: 'running' },
      select: { id: true },
    });
    const woken = await this.client.input.groupBy({ by: 'sessionId' });
    return [...new Set([...running.map((row) => row.id), ...woken.map((row) => row.sessionId)])];
  }

  /** The teams whose logs a webhook follows. */
  async watchedTeamIds(): Promise<string[]> {
    return (await this.client.webhook.groupBy({ by: 'teamId' })).map((row) => row.teamId);
  }

  /** Takes the session from any earlier owner. Undefined if it has been deleted. */
  async claim(sessionId: string) {
    const [row] = await this.client.session.updateManyAndReturn({
      where: { id: sessionId },
      data: { epoch: { increment: 1 } },
    });
    return row && { claim: { sessionId, teamId: row.teamId, epoch: row.epoch } satisfies Claim, row };
  }

  commit(claim: Claim, takeBatch: () => Batch): Promise<void> {
    return this.committer.commit(claim, takeBatch);
  }
}
