/** A session made through REST has no title until its first message. */
export function titleOf({ title }: { title: string }): string {
  return title || 'Untitled session';
}
