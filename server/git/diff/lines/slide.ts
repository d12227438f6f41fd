import type { Side } from './alignment';

/** A run of changed lines between two paired ones. It may be empty, so both sides have equally many. */
class Run {
  start = 0;
  end = 0;

  constructor(private readonly side: Side) {
    this.growDown();
  }

  get length(): number {
    return this.end - this.start;
  }

  next(): boolean {
    if (this.end === this.side.ids.length) return false;
    this.start = ++this.end;
    this.growDown();
    return true;
  }

  previous(): void {
    this.end = --this.start;
    this.growUp();
  }

  slideUp(): boolean {
    const { ids, changed } = this.side;
    if (ids[this.start - 1] !== ids[this.end - 1]) return false;
    changed[--this.start] = 1;
    changed[--this.end] = 0;
    this.growUp();
    return true;
  }

  slideDown(): boolean {
    const { ids, changed } = this.side;
    if (ids[this.start] !== ids[this.end]) return false;
    changed[this.start++] = 0;
    changed[this.end++] = 1;
    this.growDown();
    return true;
  }

  private growUp(): void {
    while (this.side.changed[this.start - 1]) this.start--;
  }

  private growDown(): void {
    while (this.side.changed[this.end]) this.end++;
  }
}

/**
 * Among repeated lines a change could sit in several places. Like git, join the runs that can touch, and put
 * each opposite a change on the other side or else as low as it goes.
 */
export function slideChanges(side: Side, other: Side): void {
  const run = new Run(side);
  const opposite = new Run(other);
  do {
    if (run.length === 0) continue;
    let length: number;
    let canFaceChange: boolean;
    do {
      length = run.length;
      while (run.slideUp()) opposite.previous();
      canFaceChange = opposite.length > 0;
      while (run.slideDown()) {
        opposite.next();
        canFaceChange ||= opposite.length > 0;
      }
    } while (length !== run.length);
    while (canFaceChange && opposite.length === 0 && run.slideUp()) opposite.previous();
  } while (run.next() && opposite.next());
}
