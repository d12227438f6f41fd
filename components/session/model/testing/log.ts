import { EMPTY_SNAPSHOT, SessionTree } from '@/server/protocol/session-tree';
import { NO_USAGE } from '@/server/protocol/usage';
import { SessionStore } from '../store';

export const ACTOR = { id: 'user_1', name: 'Tester' };

/** A session's log with a coordinator named `root`, and a source that reads it as the server would. */
export function newLog() {
  const events = [];
  const tree = new SessionTree(EMPTY_SNAPSHOT);

  function add(body, threadId = 'root') {
    const seq = events.length + 1;
    const event = { seq, id: `sevt_${seq}`, threadId, at: seq * 1000, ...body };
    events.push(event);
    tree.apply(event);
    return event;
  }

  function addThread(id, parentId, description = '') {
    const depth = parentId ? tree.thread(parentId).depth + 1 : 0;
    const identity = { parentId, depth, name: id, description, profileId: 'builtin/general-purpose' };
    add({ type: 'thread.created', identity, folder: { ownerId: 'root', writable: true } }, id);
  }

  const queue = (text) => add({ type: 'message.queued', from: { kind: 'person', actor: ACTOR }, text });
  const reply = (text, extra = {}, threadId = 'root') =>
    add({ type: 'model.replied', text, calls: [], stop: 'complete', usage: NO_USAGE, ...extra }, threadId);

  const source = {
    async transcript({ threadId, afterSeq = 0, beforeSeq, order, limit }) {
      const found = events.filter(
        (each) => each.threadId === threadId && each.seq > afterSeq && each.seq < beforeSeq,
      );
      return (order === 'desc' ? found.reverse() : found).slice(0, limit);
    },
    events: async (seqs) => events.filter(({ seq }) => seqs.includes(seq)),
    timeline: async (afterSeq) => events.slice(afterSeq, afterSeq + 3),
  };

  /** A store on the log as it is now. `frames` holds the notifications that are due. */
  function open() {
    const frames = [];
    const store = new SessionStore(source, tree.snapshot(), [], (notify) => frames.push(notify));
    const sync = (previews = []) => store.receive({ events: events.slice(store.tree.state.seq), previews });
    return { store, sync, frames };
  }

  addThread('root', null);
  return { events, tree, source, add, addThread, queue, reply, open };
}
