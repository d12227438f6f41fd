import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';
import { createDatabase, openDriver } from '@/server/db/database';
import { newId } from '@/server/protocol/ids';

export const DATABASES = ['sqlite', 'postgresql'];

export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'deputree-test-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** An empty data folder and, for PostgreSQL, the URL of an empty database. */
export async function freshStorage(kind = 'sqlite') {
  const dataDir = await temporaryFolder();
  if (kind === 'sqlite') return { dataDir, url: undefined };
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  const admin = new pg.Client(inject('postgresUrl'));
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`);
  await admin.end();
  return { dataDir, url: inject('postgresUrl').replace(/postgres$/, name) };
}

/** A migrated database that is closed when the test ends. */
export async function openTestDatabase(kind = 'sqlite') {
  const storage = await freshStorage(kind);
  const driver = await openDriver({ ...storage, onConnectionError() {} });
  onTestFinished(() => driver.close());
  return { ...storage, driver, database: createDatabase(driver) };
}

/** A new team, and the access of someone in it. */
export async function addTeam(database, { role = 'owner', isOperator = true } = {}) {
  const team = await database.installation.team.create({ data: { id: newId('team'), name: 'Test team' } });
  const actor = { id: newId('user'), name: 'Tester', email: 'tester@example.com' };
  return { actor, role, isOperator, db: database.team(team.id), isStillValid: async () => true };
}
