/** Something that runs the workloads. */
export interface Contender {
  name: string;
  /** Readies a session, outside the timing. The result runs the task in it, and resolves to the answer. */
  prepare(task: { fanOut: true } | { reads: number }): Promise<() => Promise<string>>;
  storedBytes?(): Promise<number>;
  peakMegabytes?(): Promise<number>;
  close(): Promise<void>;
}
