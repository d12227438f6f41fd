import { once } from 'node:events';
import { z } from 'zod';
import { followSession } from '@/server/cluster/follow';
import { newId } from '@/server/protocol/ids';
import { parse, queryList } from '../input';
import type { RestCall } from '../route';
import { readTree } from '../sessions/threads';
import { type PreviewEvent, Previews } from './previews';
import { compare, Projector } from './projector';
import { positionOf } from './search';
import { View } from './view';
import { stampOf, type WireEvent } from './wire';

export const streamQuery = z.object({ event_deltas: queryList(z.enum(['agent.message', 'agent.thinking'])) });

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

function frameOf(event: WireEvent | PreviewEvent): string {
  const idLine = 'id' in event ? `id: ${event.id}\n` : '';
  return `${idLine}event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

/** Resolves when the client leaves, its key is revoked or the session is deleted. */
export async function streamEvents(call: RestCall<'sessionId'>, threadId?: string): Promise<undefined> {
  const { services, access, request, response } = call;
  const { sessionId } = call.params;
  const { event_deltas } = parse(streamQuery, call.query);
  const tree = await readTree(call);
  const view = new View(tree, call.dialect, threadId);
  const projector = new Projector(access.db, sessionId, view);
  const previews = event_deltas && new Previews(view.subjectId, event_deltas);
  const lastId = request.headers['last-event-id'];
  const resumed = lastId ? await positionOf(projector, String(lastId), 'Last-Event-ID') : undefined;
  if (response.destroyed) return;

  const leaving = new AbortController();
  const { signal } = leaving;
  response.once('close', () => leaving.abort());

  async function write(text: string): Promise<void> {
    if (text && !response.write(text)) await once(response, 'drain', { signal });
  }

  response.writeHead(200, HEADERS);
  const following = followSession(services.bus, access.db, sessionId, {
    // The log event that gave the client's last event may have given later ones too.
    afterSeq: resumed ? Math.min(resumed[0] - 1, tree.state.seq) : tree.state.seq,
    async onEvents(events) {
      if (previews) for (const event of events) previews.notice(event);
      let frames = '';
      for (const { position, event } of await projector.project(events)) {
        if (!resumed || compare(position, resumed) > 0) frames += frameOf(event);
      }
      await write(frames);
    },
    onPreview: previews && ((preview) => write(previews.show(preview).map(frameOf).join(''))),
    onHeartbeat: () => write(': ping\n\n'),
    isAllowed: access.isStillValid,
    signal,
  });
  response.flushHeaders();

  if ((await following) === 'deleted') {
    const stamp = stampOf({ id: newId('sevt'), at: Date.now() });
    response.write(frameOf(view.label(view.subjectId, { ...stamp, type: 'session.deleted' })));
  }
  response.end();
}
