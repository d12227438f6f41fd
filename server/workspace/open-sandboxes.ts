import type { Sandbox } from '@/server/sandbox/sandbox';

const KEEP_WHILE_WAITING_MS = 15 * 60_000;

interface Entry {
  byThread: Map<string, Sandbox>;
  expiry?: NodeJS.Timeout;
}

/**
 * The sandboxes of the turns under way. They outlive the unloading of a session for a while, so that a dev
 * server is still there after an approval.
 */
export class OpenSandboxes {
  readonly #sessions = new Map<string, Entry>();

  of(sessionId: string, threadId: string, open: () => Sandbox): Sandbox {
    const entry: Entry = this.#sessions.get(sessionId) ?? { byThread: new Map() };
    const sandbox = entry.byThread.get(threadId) ?? open();
    entry.byThread.set(threadId, sandbox);
    this.#sessions.set(sessionId, entry);
    return sandbox;
  }

  /** Also closes those that serve the thread under `<its id>/<a name>`, as its MCP servers do. */
  async closeThread(sessionId: string, threadId: string): Promise<void> {
    const byThread = this.#sessions.get(sessionId)?.byThread;
    if (!byThread) return;
    const closing = [...byThread].filter(([key]) => key === threadId || key.startsWith(`${threadId}/`));
    for (const [key] of closing) byThread.delete(key);
    if (byThread.size === 0) this.#forget(sessionId);
    await Promise.all(closing.map(([, sandbox]) => sandbox.close()));
  }

  async closeSession(sessionId: string): Promise<void> {
    const sandboxes = [...(this.#sessions.get(sessionId)?.byThread.values() ?? [])];
    this.#forget(sessionId);
    await Promise.all(sandboxes.map((sandbox) => sandbox.close()));
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#sessions.keys()].map((id) => this.closeSession(id)));
  }

  sessionLoaded(sessionId: string): void {
    clearTimeout(this.#sessions.get(sessionId)?.expiry);
  }

  sessionUnloaded(sessionId: string): void {
    const entry = this.#sessions.get(sessionId);
    if (entry) entry.expiry = setTimeout(() => void this.closeSession(sessionId), KEEP_WHILE_WAITING_MS);
  }

  #forget(sessionId: string): void {
    clearTimeout(this.#sessions.get(sessionId)?.expiry);
    this.#sessions.delete(sessionId);
  }
}
