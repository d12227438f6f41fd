import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { Refusal } from '@/server/protocol/refusal';
import { type Client, type Driver, TRANSACTION_OPTIONS } from '../driver';
import { PrismaClient } from '../generated/postgresql/client';
import { writeSessionsQuery } from './write-sessions';

const LOCK_NOT_AVAILABLE = '55P03';

export async function openPostgres(url: string, onError: (error: Error) => void): Promise<Driver> {
  const lock = await lockDatabase(url, onError);
  const pool = new pg.Pool({ connectionString: url }).on('error', onError);
  // Commits have a connection of their own, so that a burst of reads cannot hold them up.
  const writer = new pg.Pool({ connectionString: url, max: 1, idleTimeoutMillis: 0 }).on('error', onError);
  const client = new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions: TRANSACTION_OPTIONS });
  return {
    dialect: 'postgresql',
    client: client as unknown as Client,
    async runScript(sql) {
      // Statements sent as one query run in one transaction.
      await pool.query(sql);
    },
    async writeSessions(writes) {
      const { rows } = await writer.query<{ id: string }>(writeSessionsQuery(writes));
      return rows.map((row) => row.id);
    },
    async close() {
      await client.$disconnect();
      await Promise.all([pool.end(), writer.end(), lock.end()]);
    },
  };
}

/** Two servers would keep taking each other's sessions, so the second is refused. */
async function lockDatabase(url: string, onError: (error: Error) => void): Promise<pg.Client> {
  // The wait covers a restart, where PostgreSQL has yet to notice that the last server is gone.
  const lock = new pg.Client({ connectionString: url, lock_timeout: 3000, connectionTimeoutMillis: 10_000 });
  try {
    await lock.on('error', onError).connect();
    await lock.query(`SELECT pg_advisory_lock(hashtext('deputree'))`);
    return lock;
  } catch (error) {
    await lock.end();
    throw new Refusal(
      'conflict',
      error instanceof pg.DatabaseError && error.code === LOCK_NOT_AVAILABLE
        ? 'Another Deputree server is using the database at DATABASE_URL. Stop it first.'
        : `Could not connect to PostgreSQL at DATABASE_URL: ${String(error)}`,
    );
  }
}
