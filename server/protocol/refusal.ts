export type RefusalCode =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not_found' | 'conflict' | 'too_large' | 'limit';

/**
 * An error written for whoever made the request, a person or a model. Every interface shows its message
 * as it is. Any other error is a fault of ours, and its text stays in the server's log.
 */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const FAULT_MESSAGE = "Something went wrong. The server's log has the details.";

/** What may be shown of an error. One that is not a refusal is handed to `report` instead. */
export function explain(error: unknown, report: (fault: unknown) => void): string {
  if (error instanceof Refusal) return error.message;
  report(error);
  return FAULT_MESSAGE;
}

/** Another team's id and an id that doesn't exist both end here, so that they answer alike. */
export function found<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Refusal('not_found', `${what} was not found.`);
  return value;
}
