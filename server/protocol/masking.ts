const MASK = '[secret]';
// Local servers take any key, and people give them words that also occur in ordinary text.
const SHORTEST_SECRET = 12;

export function mask(text: string, secrets: readonly string[]): string {
  return secrets.reduce(
    (masked, secret) => (secret.length < SHORTEST_SECRET ? masked : masked.replaceAll(secret, MASK)),
    text,
  );
}

/** Masks a text that arrives in pieces, by holding back any end of it that could be the start of a secret. */
export class StreamMask {
  #held = '';

  constructor(private readonly secrets: readonly string[]) {}

  /** Returns what can be shown now. */
  add(piece: string): string {
    const text = mask(this.#held + piece, this.secrets);
    const cut = Math.min(text.length, ...this.secrets.map((secret) => startOfPartial(text, secret)));
    this.#held = text.slice(cut);
    return text.slice(0, cut);
  }
}

function startOfPartial(text: string, secret: string): number {
  if (secret.length < SHORTEST_SECRET) return text.length;
  let start = Math.max(0, text.length - secret.length + 1);
  while (start < text.length && !(text[start] === secret[0] && secret.startsWith(text.slice(start)))) start++;
  return start;
}
