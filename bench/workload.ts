// The scripted model's side of the workloads. It answers a wrong request with an error, which fails the run.
import { call, type Script } from '@/server/models/scripted/script';

export const CHILDREN = 20;
export const CHILD_READS = 5;
export const FAN_OUT_CALLS = 2 + CHILDREN * (CHILD_READS + 1);

export const FILE_NAME = 'notes.txt';
export const FILE_TEXT = Array.from({ length: 32 }, (_, line) =>
  `Line ${line} of the notes`.padEnd(63, ' .'),
).join('\n');
export const ANSWER =
  'I have read the notes as often as I was asked to, and they said the same thing every time.';

export const WRITE_FILE_TASK = 'Write the notes';
export const fanOutTask = (agentId: string) => `Fan out to ${agentId}`;
export const readTask = (times: number) => `Read the notes ${times} times`;

function check(isRight: boolean, what: string): void {
  if (!isRight) throw new Error(`Expected ${what}.`);
}

export const workloadScript: Script = ({ body: { messages }, news }) => {
  const start = messages.findLastIndex(({ role }) => role === 'user');
  const task = messages[start]?.content ?? '';
  const round = messages.slice(start).filter(({ role }) => role === 'assistant').length;
  if (task === WRITE_FILE_TASK)
    return round === 0 ? call('Write', { file_path: FILE_NAME, content: FILE_TEXT }) : 'Written.';

  const agentId = /^Fan out to (.+)/.exec(task)?.[1];
  if (agentId && round === 0) {
    return {
      calls: Array(CHILDREN).fill({
        name: 'Agent',
        input: { agent_id: agentId, prompt: readTask(CHILD_READS) },
      }),
    };
  }
  if (agentId) {
    check(news.length === CHILDREN && news.every((text) => text.includes(ANSWER)), "every child's answer");
    return ANSWER;
  }
  check(
    round === 0 || (news.length === 1 && news.every((text) => text.includes(FILE_TEXT))),
    'the text of the file',
  );
  return round < Number(/\d+/.exec(task)?.[0]) ? call('Read', { file_path: FILE_NAME }) : ANSWER;
};
