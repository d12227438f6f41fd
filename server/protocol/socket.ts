import { z } from 'zod';
import type { Preview, SessionEvent } from './events';
import type { Permission } from './permissions';
import type { RefusalCode } from './refusal';

const id = z.string().min(1).max(200);
/** Chosen by the client, and unique on its socket. Whatever the server sends for a request carries it. */
const stream = z.int();
/** The last event that the client already has. */
const afterSeq = z.int32().min(0);

/** All that a client can send, and who may send it. A test holds each entry to its word. */
export const CLIENT_EVENTS = {
  'session.follow': { needs: 'read', input: z.object({ stream, teamId: id, sessionId: id, afterSeq }) },
  'shared.follow': { needs: 'shared_link', input: z.object({ stream, token: id, afterSeq }) },
  'team.follow': { needs: 'read', input: z.object({ stream, teamId: id }) },
  unfollow: { needs: 'nothing', input: z.object({ stream }) },
} as const satisfies Record<string, { needs: Permission | 'shared_link' | 'nothing'; input: z.ZodType }>;

export type ClientEvent = keyof typeof CLIENT_EVENTS;
export type ClientInput<Name extends ClientEvent> = z.infer<(typeof CLIENT_EVENTS)[Name]['input']>;

/** The acknowledgement of every client event. */
export type Receipt = { ok: true } | { ok: false; code: RefusalCode | 'internal'; message: string };

/** The events come first. A preview may belong to a reply that one of them ends. */
export interface SessionUpdate {
  events: SessionEvent[];
  previews: Preview[];
}

/** After `failed`, following again may work. */
export type StreamEnd = 'deleted' | 'forbidden' | 'failed';

export interface ServerEvents {
  /** The next update waits until this one is acknowledged. */
  'session.updated'(stream: number, update: SessionUpdate, acknowledge: () => void): void;
  'team.changed'(stream: number, sessionIds: string[]): void;
  ended(stream: number, reason: StreamEnd): void;
}
