// The demo's model. It decides from the conversation alone, so it survives a restart like any other.
import {
  call,
  type Script,
  type ScriptedMessage,
  type ScriptedRequest,
} from '@/server/models/scripted/script';

export const DEMO_TASK =
  'The check in this repository fails. Please get it passing, and note each fix in the changelog.';
export const DEMO_CHECK = 'bash test.sh';

// Slow enough to watch.
const CHUNK_DELAY_MS = 35;

const FIXES = [
  {
    name: 'slugify',
    problem: 'keeps capital letters',
    old_string: "tr ' ' '-'",
    new_string: "tr 'A-Z' 'a-z' | tr ' ' '-'",
    entry: '- `slugify` returns lower case.',
  },
  {
    name: 'initials',
    problem: 'stops after the first word',
    old_string: 'cut -c1',
    new_string: String.raw`tr ' ' '\n' | cut -c1 | tr -d '\n'`,
    entry: '- `initials` covers every word.',
  },
];

const OFF_SCRIPT =
  'I am a scripted model, and know only this one task. Connect a real model in **Settings** to give a crew work of your own.';

const say = (text: string, ...replies: Pick<ScriptedMessage, 'calls'>[]): ScriptedMessage => ({
  text,
  calls: replies.flatMap((reply) => reply.calls ?? []),
  chunkDelayMs: CHUNK_DELAY_MS,
});
const idsIn = (texts: string[], prefix: string) =>
  texts.flatMap((text) => text.match(new RegExp(`${prefix}_\\w+`))?.[0] ?? []);
const onRequest = (tool: string) => (id: string) => call(`change_request_${tool}`, { change_request_id: id });
const resultsIn = (news: string[]) =>
  news.filter((text) => text.startsWith('<agent_result') && text.includes('change request: '));

/** The tool of the last call that the agent made in its last reply. */
function lastTool({ body }: ScriptedRequest): string | undefined {
  return body.messages.findLast(({ role }) => role === 'assistant')?.tool_calls?.at(-1)?.function.name;
}

function coordinator(request: ScriptedRequest): ScriptedMessage {
  const { round, news } = request;
  const offered = idsIn(resultsIn(news), 'cr');
  if (round === 0) {
    const task = {
      description: 'Get the check passing',
      subagent_type: 'senior-developer',
      prompt: `Make \`${DEMO_CHECK}\` pass, with a changelog entry for each fix.`,
    };
    return say(
      'This needs someone to look into the failures and see the fixes through. I will hand it to a senior developer.',
      call('agent', task),
    );
  }
  if (offered.length > 0)
    return say('The work is back. I will read it before I merge it.', ...offered.map(onRequest('read')));
  switch (lastTool(request)) {
    case 'agent':
      return say('The senior developer is on it. Open any thread in the tree to watch it work.');
    case 'change_request_read':
      return say(
        'The diff holds the two fixes and nothing else.',
        ...idsIn(news, 'cr').map(onRequest('merge')),
      );
    case 'change_request_merge':
      return say(
        news.some((text) => text.includes('check passed'))
          ? 'The check passes now.\n\n- `slugify` returns lower case.\n- `initials` covers every word.\n\nBoth are in the changelog. One change request is left for you: open **Changes** to review and merge it.'
          : `That did not go as scripted:\n\n${news.join('\n')}`,
      );
    default:
      return say(OFF_SCRIPT);
  }
}

function senior(request: ScriptedRequest): ScriptedMessage {
  const { round, news, body } = request;
  const offered = idsIn(resultsIn(news), 'cr');
  if (round === 0) return say('First I will see how the check fails.', call('Bash', { command: DEMO_CHECK }));
  if (round === 1) {
    const tasks = FIXES.map(({ name, problem }) =>
      call('agent', {
        description: `Fix ${name}`,
        subagent_type: 'junior-developer',
        prompt: `\`${name}\` in lib/${name}.sh ${problem}. Fix it, and add a line to CHANGELOG.md.`,
      }),
    );
    return say('Two failures, in two files. A junior developer can take each, in parallel.', ...tasks);
  }
  if (offered.length > 0) return say('Let me read what came back.', ...offered.map(onRequest('read')));
  switch (lastTool(request)) {
    case 'change_request_read':
      return say('That looks right. Merging.', ...idsIn(news, 'cr').map(onRequest('merge')));
    case 'change_request_merge': {
      const [task_id] = idsIn(
        news.filter((text) => text.includes('was not merged')),
        'sthr',
      );
      const message = 'Your changelog entry conflicts with the one that I just merged. Keep both.';
      if (task_id)
        return say(
          'Both added a line at the same place in the changelog. I will ask for a revision.',
          call('send_message', { task_id, message }),
        );
      return say('Both fixes are in. Now the whole check.', call('Bash', { command: DEMO_CHECK }));
    }
    case 'Bash':
      return say(
        '',
        call('send_to_parent', {
          message: 'Fix slugify and initials',
          report: `\`${DEMO_CHECK}\` printed:\n\n\`\`\`\n${body.messages.at(-1)?.content}\n\`\`\``,
        }),
      );
    case 'send_message':
      return say('Waiting for the revision.');
    default:
      return say(OFF_SCRIPT);
  }
}

function junior(request: ScriptedRequest): ScriptedMessage {
  const { round, task, news } = request;
  const fix = FIXES.find(({ name }) => task.includes(name));
  if (!fix) return say(OFF_SCRIPT);
  const { name, old_string, new_string, entry } = fix;
  const file_path = `lib/${name}.sh`;
  if (round === 0) return say('I will read the function first.', call('Read', { file_path }));
  if (round === 1) {
    const note = {
      file_path: 'CHANGELOG.md',
      old_string: '## Unreleased\n',
      new_string: `## Unreleased\n\n${entry}\n`,
    };
    return say(
      `It ${fix.problem}. That is a one-line fix.`,
      call('Edit', { file_path, old_string, new_string }),
      call('Edit', note),
    );
  }
  if (news.some((text) => text.includes('These conflict')))
    return say('I will look at the conflict.', call('Read', { file_path: 'CHANGELOG.md' }));
  switch (lastTool(request)) {
    case 'Read': {
      const content = (news[0] ?? '').replace(/^(<{7}|={7}|>{7}).*\n/gm, '').trimEnd();
      return say(
        'Both entries belong here.',
        call('Write', { file_path: 'CHANGELOG.md', content: `${content}\n` }),
      );
    }
    case 'Edit':
      return say('', call('send_to_parent', { message: `Fix ${name}, which ${fix.problem}` }));
    case 'Write':
      return say('', call('send_to_parent', { message: 'Keep both changelog entries' }));
    default:
      return say(OFF_SCRIPT);
  }
}

export const demoScript: Script = (request) => {
  if (request.system.startsWith('You are a senior')) return senior(request);
  if (request.system.startsWith('You are a junior')) return junior(request);
  return request.task === DEMO_TASK ? coordinator(request) : say(OFF_SCRIPT);
};
