import { expect, test } from 'vitest';
import { LIMITS } from '@/server/protocol/limits';
import { sandboxesWith } from '@/server/sandbox/testing/workspace';
import { withTools } from './testing/tools';

const sandboxes = await sandboxesWith('bubblewrap');
const bash = (command, timeout?) => withTools(sandboxes).call('Bash', { command, timeout });

test('tells the model how a command ended', async () => {
  expect(await bash('echo hi')).toEqual({ text: 'hi\n', exitCode: 0, isError: false });
  expect(await bash('true')).toMatchObject({ text: '[The command succeeded, with no output.]' });
  expect(await bash('echo no >&2; exit 2')).toEqual({
    text: '[Exit code 2]\nno\n',
    exitCode: 2,
    isError: true,
  });
  expect(await bash('sleep 600', 50)).toMatchObject({
    text: expect.stringContaining('Killed after 50 milliseconds'),
    isError: true,
  });
});

test('says first that output was cut, and stays within the limit', async () => {
  const { text } = await bash('yes | head -c 17M');
  expect([text.slice(0, 46), text.length]).toEqual([
    '[Only the first 16 MiB of output were kept.]\ny',
    LIMITS.bashOutputBytes,
  ]);
});

test('refuses a timeout over 30 minutes', async () => {
  await expect(bash('true', LIMITS.bashLongestMs + 1)).rejects.toThrow('The longest timeout is 1800000');
});
