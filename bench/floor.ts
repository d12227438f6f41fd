import { readFile, writeFile } from 'node:fs/promises';
import { Agent, type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { WireMessage } from '@/server/models/scripted/script';
import type { Contender } from './contender';
import { FILE_NAME, FILE_TEXT, fanOutTask, readTask } from './workload';

type Calls = NonNullable<WireMessage['tool_calls']>;

/** The least that any orchestrator must do: a bare `node:http` loop that stores nothing. */
export async function startFloor(modelUrl: string, folder: string): Promise<Contender> {
  const agent = new Agent({ keepAlive: true });
  await writeFile(join(folder, FILE_NAME), FILE_TEXT);

  async function ask(messages: WireMessage[]): Promise<{ content: string; calls: Calls }> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const body = JSON.stringify({ model: 'scripted', stream: true, messages });
      request(`${modelUrl}/chat/completions`, { method: 'POST', agent }, resolve)
        .on('error', reject)
        .end(body);
    });
    const reply = { content: '', calls: [] as Calls };
    for (const frame of (await text(response)).split('\n\n').filter((data) => data.startsWith('data: {'))) {
      const delta = JSON.parse(frame.slice('data: '.length)).choices[0]?.delta;
      reply.content += delta?.content ?? '';
      for (const part of delta?.tool_calls ?? []) {
        const known = reply.calls[part.index];
        if (known) known.function.arguments += part.function.arguments;
        else reply.calls.push(part);
      }
    }
    return reply;
  }

  async function run(task: string): Promise<string> {
    const messages: WireMessage[] = [{ role: 'user', content: task }];
    for (;;) {
      const { content, calls } = await ask(messages);
      if (calls.length === 0) return content;
      const results = calls.map(async ({ id, function: tool }): Promise<WireMessage> => {
        const input = JSON.parse(tool.arguments);
        const result = await (tool.name === 'Agent'
          ? run(input.prompt)
          : readFile(join(folder, input.file_path), 'utf8'));
        return { role: 'tool', tool_call_id: id, content: result };
      });
      messages.push({ role: 'assistant', content, tool_calls: calls }, ...(await Promise.all(results)));
    }
  }

  return {
    name: 'Floor',
    prepare: async (task) => () => run('reads' in task ? readTask(task.reads) : fanOutTask('reader')),
    close: async () => agent.destroy(),
  };
}
