import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createParser } from 'eventsource-parser';
import pg from 'pg';
import { Pool } from 'undici';
import { API_KEY, modelVariables, startServerProcess } from '@/scripts/server-process';
import type { Contender } from './contender';
import { fanOutTask, readTask, WRITE_FILE_TASK } from './workload';

/** The production build with its default durability, driven through REST, with one live viewer a session. */
export async function startDeputree(
  modelUrl: string,
  dataDir: string,
  databaseUrl?: string,
): Promise<Contender> {
  const variables = {
    ...modelVariables(modelUrl),
    DEPUTREE_API_KEY: API_KEY,
    DEPUTREE_DATA_DIR: dataDir,
    DATABASE_URL: databaseUrl,
  };
  const server = await startServerProcess(variables, process.env.BENCH_NODE_OPTIONS?.split(' '));
  const pool = new Pool(server.url);
  const headers = { 'x-api-key': API_KEY, 'content-type': 'application/json' };

  async function post(path: string, input: object): Promise<{ id: string }> {
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path: `/v1${path}`,
      headers,
      body: JSON.stringify(input),
    });
    if (statusCode !== 200) throw new Error(`POST ${path}: ${await body.text()}`);
    return (await body.json()) as { id: string };
  }

  /** Sends a message and watches the session until it is idle. Resolves to the coordinator's last words. */
  async function converse(sessionId: string, text: string): Promise<string> {
    const { body } = await pool.request({
      method: 'GET',
      path: `/v1/sessions/${sessionId}/events/stream`,
      headers,
    });
    await post(`/sessions/${sessionId}/events`, {
      events: [{ type: 'user.message', content: [{ type: 'text', text }] }],
    });
    let answer = '';
    let isIdle = false;
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === 'agent.message') answer = JSON.parse(data).content[0].text;
        isIdle ||= event === 'session.status_idle';
      },
    });
    for await (const chunk of body) {
      parser.feed(String(chunk));
      if (isIdle) break;
    }
    return answer;
  }

  const agent = { model: 'default', tools: [{ type: 'agent_toolset_20260401' }] };
  const reader = await post('/agents', { ...agent, name: 'reader', system: 'You read files.' });
  const multiagent = { type: 'coordinator', agents: [reader.id] };
  const lead = await post('/agents', { ...agent, name: 'lead', system: 'You delegate.', multiagent });

  return {
    name: `Deputree, ${databaseUrl ? 'PostgreSQL' : 'SQLite'}`,
    async prepare(task) {
      const { id } = await post('/sessions', { agent: 'reads' in task ? reader.id : lead.id });
      await converse(id, WRITE_FILE_TASK);
      return () => converse(id, 'reads' in task ? readTask(task.reads) : fanOutTask(reader.id));
    },
    storedBytes: () => (databaseUrl ? postgresBytes(databaseUrl) : sqliteBytes(join(dataDir, 'deputree.db'))),
    async peakMegabytes() {
      const status = await readFile(`/proc/${server.pid}/status`, 'utf8').catch(() => '');
      return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;
    },
    async close() {
      await pool.destroy();
      await server.stop();
    },
  };
}

async function sqliteBytes(file: string): Promise<number> {
  const database = new Sqlite(file, { readonly: true });
  const pragma = (name: string) => Number(database.pragma(name, { simple: true }));
  const bytes = (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
  database.close();
  return bytes;
}

async function postgresBytes(url: string): Promise<number> {
  const client = new pg.Client(url);
  await client.connect();
  const { rows } = await client.query(
    'SELECT sum(pg_total_relation_size(relid)) AS bytes FROM pg_stat_user_tables',
  );
  await client.end();
  return Number(rows[0].bytes);
}
