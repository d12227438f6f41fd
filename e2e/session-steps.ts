import type { Page } from '@playwright/test';
import type { Person } from './fixtures';

/** Starts a session on the default profile and opens its page. */
export async function openSession(person: Person, text: string, options = {}): Promise<string> {
  const { id } = await person.trpc.dashboard.start.mutate({ text, options });
  await person.goto(`/sessions/${id}`);
  return id;
}

export function partsOf(page: Page) {
  const composer = page.getByRole('textbox', { name: /^Message / });
  return {
    composer,
    transcript: page.getByRole('region', { name: 'Transcript' }),
    status: page.getByRole('status', { name: 'Session status' }),
    thread: (text: string) => page.getByRole('treeitem').filter({ hasText: text }),
    async send(text: string) {
      await composer.fill(text);
      await composer.press('Enter');
    },
  };
}

/** A call of `agent` that waits for its child. */
export function delegate(description: string, prompt: string, type = 'general-purpose') {
  return { name: 'agent', input: { description, prompt, subagent_type: type, run_in_background: false } };
}

/** Holds a script's reply back until the test lets it go. */
export function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
