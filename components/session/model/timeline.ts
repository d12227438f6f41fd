import type { Outline, SessionSource } from './source';

export type MarkKind = 'tool' | 'message' | 'compaction' | 'ask' | 'failure';

export interface Mark {
  seq: number;
  at: number;
  kind: MarkKind;
  label: string;
}

/** One turn. It has no end while it lasts. */
export interface Span {
  seq: number;
  from: number;
  to?: number;
}

export interface Lane {
  spans: Span[];
  marks: Mark[];
}

/** The turns and marks of every thread: the past paged from the server, the rest live. */
export class Timeline {
  readonly lanes = new Map<string, Lane>();
  status: 'empty' | 'loading' | 'ready' | 'failed' = 'empty';
  /** Raised by every change, since the lanes change in place. */
  version = 0;
  #waiting: Outline[] = [];
  #seq = 0;

  constructor(
    private readonly source: Pick<SessionSource, 'timeline'>,
    private readonly firstLiveSeq: number,
    private readonly onChange: () => void,
  ) {}

  async load(): Promise<void> {
    if (this.status === 'loading' || this.status === 'ready') return;
    this.status = 'loading';
    try {
      for (let isDone = false; !isDone; ) {
        const page = await this.source.timeline(this.#seq);
        for (const outline of page) this.#add(outline);
        isDone = page.length === 0 || this.#seq >= this.firstLiveSeq - 1;
        this.onChange();
      }
      this.status = 'ready';
      for (const outline of this.#waiting.splice(0)) this.#add(outline);
    } catch {
      this.status = 'failed';
    }
    this.version++;
    this.onChange();
  }

  append(outline: Outline): void {
    if (this.status === 'ready') this.#add(outline);
    else this.#waiting.push(outline);
  }

  #add(outline: Outline): void {
    const { seq, at, threadId, type } = outline;
    if (seq <= this.#seq) return;
    this.#seq = seq;
    this.version++;
    const lane = this.lanes.get(threadId) ?? { spans: [], marks: [] };
    this.lanes.set(threadId, lane);
    const turn = lane.spans.at(-1);
    const mark = describe(outline);
    if (mark) lane.marks.push({ seq, at, ...mark });
    else if (type === 'turn.started') lane.spans.push({ seq, from: at });
    else if (type === 'turn.ended' && turn) turn.to = at;
  }
}

function describe({ type, status, exitCode }: Outline): Pick<Mark, 'kind' | 'label'> | undefined {
  switch (type) {
    case 'message.queued':
      return { kind: 'message', label: 'Message' };
    case 'call.asked':
      return { kind: 'ask', label: 'Asked a person' };
    case 'call.finished':
      return status === 'ok' && !exitCode
        ? { kind: 'tool', label: 'Tool call' }
        : { kind: 'failure', label: 'Failed tool call' };
    case 'model.retrying':
      return { kind: 'failure', label: 'Model retry' };
    case 'turn.failed':
      return { kind: 'failure', label: 'Failed turn' };
    case 'history.compacted':
      return { kind: 'compaction', label: 'Compaction' };
    default:
      return undefined;
  }
}
