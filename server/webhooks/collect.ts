import type { BetaWebhookEvent } from '@anthropic-ai/sdk/resources/beta/webhooks';
import type { Rows } from '@/server/db/database';
import type { TeamDb } from '@/server/db/team-db';
import { auditedEventsSince, sessionEventsSince } from './events';

/** An event is stamped before it is committed, so each look reaches this far back into the last. */
const OVERLAP_MS = 60_000;
const KEPT_MS = 7 * 24 * 3_600_000;
/** SQLite takes at most 999 values in one statement. */
const EVENTS_PER_WRITE = 100;

function startOf(webhooks: Rows.Webhook[]): Date {
  const starts = webhooks.map(({ createdAt, collectedAt }) =>
    Math.max(createdAt.getTime(), collectedAt.getTime() - OVERLAP_MS),
  );
  return new Date(Math.min(...starts));
}

/** Queues what is new in these sessions. */
export async function collectSessions(db: TeamDb, webhooks: Rows.Webhook[], ids: string[]): Promise<void> {
  const since = startOf(webhooks);
  for (const id of ids) await queue(db, webhooks, await sessionEventsSince(db, id, since));
}

/** Queues all that is new in the team, also what no notice told of, and forgets old deliveries. */
export async function collectAll(db: TeamDb, webhooks: Rows.Webhook[]): Promise<void> {
  const collectedAt = new Date();
  const since = startOf(webhooks);
  const changed = await db.session.findMany({ where: { updatedAt: { gte: since } }, select: { id: true } });
  await collectSessions(
    db,
    webhooks,
    changed.map(({ id }) => id),
  );
  await queue(db, webhooks, await auditedEventsSince(db, since));

  const ids = { in: webhooks.map(({ id }) => id) };
  await db.webhook.updateMany({ where: { id: ids }, data: { collectedAt } });
  await db.webhookDelivery.deleteMany({
    where: { webhookId: ids, nextAttemptAt: null, createdAt: { lt: new Date(Date.now() - KEPT_MS) } },
  });
}

async function queue(db: TeamDb, webhooks: Rows.Webhook[], events: BetaWebhookEvent[]): Promise<void> {
  for (const webhook of webhooks) {
    const types: string[] | null = JSON.parse(webhook.eventTypes);
    const wanted = events.filter(
      ({ created_at, data }) =>
        new Date(created_at) >= webhook.createdAt && (types?.includes(data.type) ?? true),
    );
    for (let start = 0; start < wanted.length; start += EVENTS_PER_WRITE) {
      await addDeliveries(db, webhook.id, wanted.slice(start, start + EVENTS_PER_WRITE));
    }
  }
}

async function addDeliveries(db: TeamDb, webhookId: string, events: BetaWebhookEvent[]): Promise<void> {
  const where = { webhookId, id: { in: events.map(({ id }) => id) } };
  const queued = new Set(
    (await db.webhookDelivery.findMany({ where, select: { id: true } })).map(({ id }) => id),
  );
  const data = events
    .filter(({ id }) => !queued.has(id))
    .map((event) => ({
      webhookId,
      id: event.id,
      teamId: db.teamId,
      body: JSON.stringify(event),
      nextAttemptAt: new Date(event.created_at),
      createdAt: new Date(event.created_at),
    }));
  if (data.length === 0) return;
  await db.transaction(async (tx) => {
    // Writing the row locks it, so that it cannot be deleted before its deliveries are in.
    const { count } = await tx.webhook.updateMany({ where: { id: webhookId }, data: { id: webhookId } });
    if (count > 0) await tx.webhookDelivery.createMany({ data });
  });
}
