import { PAGE_BYTES } from './workspace-tool';

/** The lines of a result, up to a count and to the size of a page. */
export class Listing {
  private readonly lines: string[] = [];
  private bytes = 0;
  private full = false;

  constructor(private readonly mostLines: number) {}

  /** Returns whether there was room. */
  add(line: string): boolean {
    this.bytes += Buffer.byteLength(line) + 1;
    this.full = this.lines.length === this.mostLines || this.bytes > PAGE_BYTES;
    if (!this.full) this.lines.push(line);
    return !this.full;
  }

  text(notes: { empty: string; full: string }): string {
    if (this.full)
      return `${this.lines.join('\n')}\n[Only the first ${this.lines.length} are shown. ${notes.full}]`;
    return this.lines.join('\n') || notes.empty;
  }
}
