import { readEvents } from '@/server/db/log/reading';
import type { TeamDb } from '@/server/db/team-db';
import type { EventOf, SessionEvent } from '@/server/protocol/events';
import { type Related, showEvent } from './show-event';
import type { Mail } from './show-mail';
import type { Verdict } from './show-work';
import type { View } from './view';
import type { WireEvent } from './wire';

/** SQLite takes at most 999 values in one statement. */
const SEQS_PER_QUERY = 900;

/** The log event that a REST event comes from, and its place among those that this one gives. */
export type Position = [seq: number, index: number];

export interface Placed {
  position: Position;
  event: WireEvent;
}

export const compare = (a: Position, b: Position) => a[0] - b[0] || a[1] - b[1];

const isMail = (event: SessionEvent): event is Mail =>
  event.type === 'message.queued' || (event.type === 'child.reported' && !event.callId);

/**
 * Turns any selection of a session's log into the REST events of one view. The result does not depend on
 * how the log is cut up, which is why lists and streams agree. Fed whole batches, it seldom needs a query.
 */
export class Projector {
  /** Mail that was seen queued and not yet delivered. */
  readonly #mail = new Map<number, Mail>();

  constructor(
    readonly db: TeamDb,
    readonly sessionId: string,
    readonly view: View,
  ) {}

  /** `events` are in the order of the log. */
  async project(events: SessionEvent[]): Promise<Placed[]> {
    const { view } = this;
    const known = new Map<number, SessionEvent>();
    for (const event of events) {
      known.set(event.seq, event);
      if (isMail(event)) this.#mail.set(event.seq, event);
      else if (event.type === 'thread.created') view.addThread(event);
    }
    const missing = events.flatMap((event) => this.#missingFor(event, known));
    if (missing.length > 0) for (const event of await this.read(missing)) known.set(event.seq, event);

    const related: Related = {
      mailOf: ({ seqs }) =>
        seqs.flatMap((seq) => {
          const mail = this.#mail.get(seq) ?? known.get(seq);
          this.#mail.delete(seq);
          return mail && isMail(mail) ? mail : [];
        }),
      verdictsOf: (reply) => verdictsAfter(reply, known),
    };
    return events.flatMap((source) =>
      showEvent(view, source, related).map(
        (event, index): Placed => ({ position: [source.seq, index], event: this.#label(source, event) }),
      ),
    );
  }

  async read(seqs: number[]): Promise<SessionEvent[]> {
    const events: SessionEvent[] = [];
    for (let start = 0; start < seqs.length; start += SEQS_PER_QUERY) {
      events.push(
        ...(await readEvents(this.db, this.sessionId, { seqs: seqs.slice(start, start + SEQS_PER_QUERY) })),
      );
    }
    return events;
  }

  /** A sent message is logged on its receiver's thread, and has its sender's label already. */
  #label({ threadId }: SessionEvent, event: WireEvent): WireEvent {
    return event.type === 'agent.thread_message_sent' ? event : this.view.label(threadId, event);
  }

  #missingFor(event: SessionEvent, known: Map<number, SessionEvent>): number[] {
    if (event.type === 'mail.delivered' && this.view.showsNewsOf(event.threadId)) {
      return event.seqs.filter((seq) => !this.#mail.has(seq));
    }
    if (event.type !== 'model.replied' || !this.view.showsWorkOf(event.threadId)) return [];
    const seen = verdictsAfter(event, known).length;
    if (known.has(event.seq + seen + 1)) return [];
    return event.calls.map((_, index) => event.seq + index + 1).slice(seen);
  }
}

/** The engine logs its verdicts straight after the reply, in the same commit, and at most one a call. */
function verdictsAfter(reply: EventOf<'model.replied'>, known: Map<number, SessionEvent>): Verdict[] {
  const verdicts: Verdict[] = [];
  while (verdicts.length < reply.calls.length) {
    const next = known.get(reply.seq + verdicts.length + 1);
    if (next?.threadId !== reply.threadId || !isVerdict(next)) break;
    verdicts.push(next);
  }
  return verdicts;
}

function isVerdict(event: SessionEvent): event is Verdict {
  if (event.type === 'call.asked') return event.ask.kind === 'approval';
  return event.type === 'call.finished' && event.durationMs === undefined;
}
