/** A session in the memory of the process that owns it. */
export interface OwnedSession {
  /** Logs what waits in the inbox, and resolves once that is on disk. Calls must not overlap. */
  takeInputs(): Promise<void>;
  /** Unloads the session if it has nothing to do and all is on disk. Says whether it did. */
  unloadIfResting(): Promise<boolean>;
  /** Stops it where it is, as a crash would. */
  abandon(): Promise<void>;
}

export interface OwnerCallbacks {
  onRest(): void;
  /** What is in memory can no longer be trusted, and the session has stopped. */
  onFailure(error: unknown): void;
}

/** Claims a session and loads it. Undefined if it has been deleted. */
export type LoadSession = (sessionId: string, callbacks: OwnerCallbacks) => Promise<OwnedSession | undefined>;

/** Decides which process runs which session. */
export interface Ownership {
  /** Picks up the sessions that have work due, now and from time to time. */
  start(): Promise<void>;
  /**
   * Hints that the session has input. It never rejects, since the input is safe in the inbox. Where this
   * process is the owner, it resolves once the input is logged.
   */
  wake(sessionId: string): Promise<void>;
  /** How many sessions this process has in memory. */
  readonly loadedCount: number;
  close(): Promise<void>;
}
