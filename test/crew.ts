import { expect, onTestFinished } from 'vitest';
import { readEvents, readSnapshot } from '@/server/db/log/reading';
import { newId } from '@/server/protocol/ids';
import { profileSchema, WORKSPACE_TOOLS } from '@/server/protocol/profile';
import { sessionOptionsSchema } from '@/server/protocol/session-settings';
import { SessionTree } from '@/server/protocol/session-tree';
import { createSession } from '@/server/sessions/create-session';
import { startOnProject } from '@/server/sessions/project-start';
import { submit } from '@/server/sessions/submit';
import { startApp } from './app';

export { call } from '@/server/models/scripted/script';

/** One reply that makes the calls of several. */
export const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
export const threadIdIn = (text) => text.match(/sthr_\w+/)[0];
export const requestIdIn = (text) => text.match(/cr_\w+/)[0];
export const never = () => new Promise(() => {});

/** A promise that the test resolves, to hold a model's reply back. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return {
    open,
    after: (reply) => async (request) =>
      opened.then(() => (typeof reply === 'function' ? reply(request) : reply)),
  };
}

export const agentOf = (request) => request.system.match(/^\[(.*?)\]/)?.[1] ?? 'summariser';

/**
 * A script from each agent's `says`: a function of the request, or a list with a reply a round whose last
 * entry repeats.
 */
export function scriptOf(agents) {
  return (request) => {
    const { says = ['Done.'] } = agents[agentOf(request)] ?? {};
    const reply = Array.isArray(says) ? says[Math.min(request.round, says.length - 1)] : says;
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

/** The first agent is the root. Each has all workspace tools and the `threads` vocabulary unless it says otherwise. */
export function crewOf(agents) {
  const members = Object.entries(agents).map(
    ([name, { roster = [], says: _, access, writes, canonicalId, ...fields }]) => {
      const profile = profileSchema.parse({
        name,
        systemPrompt: `[${name}]`,
        tools: WORKSPACE_TOOLS,
        delegation: 'threads',
        ...fields,
      });
      const own =
        access ?? (profile.tools.some((tool) => ['Write', 'Edit', 'Bash'].includes(tool)) ? 'write' : 'read');
      const entries = roster.map((key) => ({ id: key, name: key, key }));
      const ids = { id: name, canonicalId: canonicalId ?? `global/${name}` };
      return [
        name,
        { ...ids, version: 1, profile, access: own, writes: writes ?? own === 'write', roster: entries },
      ];
    },
  );
  return { root: members[0][0], members: Object.fromEntries(members) };
}

/** A server with a session of these agents that has been sent `text`. */
export async function startCrew(agents, { database, env, before, ...session } = {}) {
  const app = await startApp({ script: scriptOf(agents), database, env });
  onTestFinished(() => {
    for (const request of app.model.requests) expectCallsAnswered(request.body.messages);
  });
  return addSession(app, agents, { ...session, ...(await before?.(app)) });
}

export async function addSession(
  app,
  agents,
  { text = 'Go', options = {}, projectId, headless = false, budget } = {},
) {
  const chosen = sessionOptionsSchema.parse(options);
  const start = projectId && (await startOnProject(app.services, app.access, { id: projectId }, chosen));
  const { id } = await createSession(app.services, app.access, {
    id: newId('sesn'),
    crew: crewOf(agents),
    settings: { ...chosen, headless, demo: false, project: start?.settings },
    base: start?.base,
    budget,
    commands: text ? [{ type: 'message', text }] : [],
  });
  return handleOf(app, id);
}

export function handleOf(app, id) {
  const tree = async () => new SessionTree(await readSnapshot(app.access.db, id));
  const command = (...commands) => submit(app.services, app.access, id, commands);
  const requests = (agent) => app.model.requests.filter((request) => agentOf(request) === agent);

  /** Waits until `find` gives something for the stored tree, and returns that. */
  async function until(find) {
    let result;
    const isFound = async () => {
      result = await find(await tree());
      return Boolean(result);
    };
    await expect.poll(isFound).toBe(true);
    return result;
  }

  return {
    app,
    id,
    tree,
    command,
    until,
    requests,
    send: (text, threadId) => command({ type: 'message', text, threadId }),
    events: (...types) => readEvents(app.access.db, id, types.length > 0 ? { types } : {}),
    /** Waits until nothing runs, and returns the tree. */
    rest: () => until((now) => now.state.status !== 'running' && now),
    thread: (name, matches = () => true) =>
      until((now) => [...now.threads.values()].find((each) => each.name === name && matches(each))),
    /** Waits until the agent's model has been asked this many times. */
    asked: (agent, times = 1) => until(() => requests(agent).length >= times),
    /** Every tool result and message that the agent's last request held. */
    heard: (agent) =>
      requests(agent)
        .at(-1)
        .body.messages.filter(({ role }) => role === 'tool' || role === 'user')
        .map(({ content }) => content),
  };
}

/** Providers refuse a conversation unless each call is followed by its one result, in order. */
function expectCallsAnswered(messages) {
  const asked = messages.flatMap(({ tool_calls = [] }, index) =>
    tool_calls.map(({ id }, order) => [index + 1 + order, id]),
  );
  const answered = messages.flatMap(({ role, tool_call_id }, index) =>
    role === 'tool' ? [[index, tool_call_id]] : [],
  );
  expect(answered).toEqual(asked);
  expect(new Set(asked.map(([, id]) => id)).size).toBe(asked.length);
}
