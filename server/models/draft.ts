import type { Attempt } from './wire';

/** A reply's text and reasoning as they are written, passed on in batches. */
export class Draft {
  readonly written = { text: '', reasoning: '' };
  private readonly unannounced = { text: '', reasoning: '' };
  private progress = 0;

  constructor(private readonly attempt: Attempt) {}

  write(kind: 'text' | 'reasoning', text: string): void {
    this.written[kind] += text;
    this.unannounced[kind] += text;
    this.count(text);
  }

  /** Notes writing that isn't shown as it comes, such as a call's arguments. */
  count(text: string): void {
    this.progress += text.length;
  }

  /** Passes on all that came since the last time. */
  announce(): void {
    this.attempt.onProgress(this.progress);
    this.progress = 0;
    for (const kind of ['reasoning', 'text'] as const) {
      if (this.unannounced[kind]) this.attempt.onDelta(kind, this.unannounced[kind]);
      this.unannounced[kind] = '';
    }
  }
}
