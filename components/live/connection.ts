import { io, type Socket } from 'socket.io-client';
import type {
  ClientEvent,
  ClientInput,
  Receipt,
  ServerEvents,
  SessionUpdate,
  StreamEnd,
} from '@/server/protocol/socket';

const RETRY_MS = 2000;

type FollowEvent = Exclude<ClientEvent, 'unfollow'>;
export type FollowRequest = {
  [Name in FollowEvent]: { event: Name; input: Omit<ClientInput<Name>, 'stream'> };
}[FollowEvent];

export interface Listener {
  /** Asked again at each reconnect, so that a stream resumes from where its reader is. */
  request(): FollowRequest;
  onLive?(): void;
  /** The stream is down, and will be taken up again. */
  onInterrupted?(): void;
  onEnded?(reason: Exclude<StreamEnd, 'failed'>): void;
  onUpdate?(update: SessionUpdate): void;
  onChanged?(sessionIds: string[]): void;
}

type ClientEvents = Record<ClientEvent, (input: object, reply?: (receipt: Receipt) => void) => void>;

const listeners = new Map<number, Listener>();
let socket: Socket<ServerEvents, ClientEvents> | undefined;
let lastStream = 0;

/** Opens a stream on the page's one socket, and returns the function that closes it. */
export function follow(listener: Listener): () => void {
  const stream = ++lastStream;
  listeners.set(stream, listener);
  socket ??= connect();
  open(stream);
  return () => {
    if (listeners.delete(stream) && socket?.connected) socket.emit('unfollow', { stream });
    // The handshake's cookie is the socket's identity, so an unused socket must not outlive a sign-out.
    if (listeners.size > 0) return;
    socket?.close();
    socket = undefined;
  };
}

function connect(): Socket<ServerEvents, ClientEvents> {
  const created: Socket<ServerEvents, ClientEvents> = io({
    transports: ['websocket', 'polling'],
    tryAllTransports: true,
    forceNew: true,
    reconnectionDelay: 300,
    reconnectionDelayMax: 3000,
  });
  const interruptAll = () => {
    if (socket === created) for (const listener of listeners.values()) listener.onInterrupted?.();
  };
  return created
    .on('connect', () => [...listeners.keys()].forEach(open))
    .on('disconnect', interruptAll)
    .on('connect_error', interruptAll)
    .on('ended', end)
    .on('team.changed', (stream, sessionIds) => listeners.get(stream)?.onChanged?.(sessionIds))
    .on('session.updated', (stream, update, acknowledge) => {
      acknowledge();
      listeners.get(stream)?.onUpdate?.(update);
    });
}

function open(stream: number): void {
  const listener = listeners.get(stream);
  if (!listener || !socket?.connected) return;
  const { event, input } = listener.request();
  socket.emit(event, { ...input, stream }, (receipt) => {
    if (receipt.ok) listeners.get(stream)?.onLive?.();
    else end(stream, receipt.code === 'internal' ? 'failed' : 'forbidden');
  });
}

function end(stream: number, reason: StreamEnd): void {
  const listener = listeners.get(stream);
  if (reason === 'failed') {
    listener?.onInterrupted?.();
    setTimeout(open, RETRY_MS, stream);
  } else {
    listeners.delete(stream);
    listener?.onEnded?.(reason);
  }
}
