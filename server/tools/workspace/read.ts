import { closeSync } from 'node:fs';
import { z } from 'zod';
import { formatBytes } from '@/server/protocol/limits';
import { Refusal } from '@/server/protocol/refusal';
import { cutToBytes } from '@/server/sandbox/command-output';
import { toLf } from './line-ends';
import { readWindow } from './text-window';
import { filePathSchema, PAGE_BYTES, plural, type WorkspaceTool } from './workspace-tool';

const input = z.object({
  file_path: filePathSchema,
  offset: z
    .int()
    .min(0)
    .optional()
    .describe('Line to start at. The first line is 1. Omit to read from the start'),
  limit: z.int().min(1).optional().describe('Most lines to read. Omit to read as many as fit'),
});

/** The whole lines that fit a page, and how to go on if there are more. */
function page(text: string, firstLine: number, limit = Number.POSITIVE_INFINITY): string {
  const fitting = cutToBytes(text, PAGE_BYTES);
  let lines = 0;
  let end = 0;
  for (; lines < limit && end < text.length; lines++) {
    const next = text.indexOf('\n', end) + 1 || text.length;
    if (next > fitting.length) break;
    end = next;
  }

  if (end === text.length) return text;
  if (lines === 0) {
    return `${fitting}\n[Line ${firstLine} is too long and was cut. For the lines after it, call Read with offset ${firstLine + 1}.]`;
  }
  const nextLine = firstLine + lines;
  return `${text.slice(0, end)}[Lines ${firstLine} to ${nextLine - 1} are shown. To continue, call Read with offset ${nextLine}.]`;
}

export const readTool: WorkspaceTool<z.infer<typeof input>> = {
  name: 'Read',
  description:
    'Read a text file in the workspace. A long file comes in pages, and the last line then says how to continue.',
  input,
  effect: 'read',
  async run({ file_path, offset, limit }, { sandbox, signal }) {
    const firstLine = offset || 1;
    const file = sandbox.files.open(file_path);
    const window = await readWindow(file, firstLine, signal).finally(() => closeSync(file.fd));

    if (window.kind === 'binary') {
      throw new Refusal(
        'invalid',
        `${file_path} is a binary file of ${formatBytes(file.size)}. Read shows only text.`,
      );
    }
    if (window.kind === 'past_end' && window.lines > 0) {
      throw new Refusal(
        'invalid',
        `${file_path} has only ${plural(window.lines, 'line')}. Use a smaller offset.`,
      );
    }
    const text = window.kind === 'text' ? toLf(window.text).replaceAll('\0', '\uFFFD') : '';
    return { text: text === '' ? '[The file is empty.]' : page(text, firstLine, limit) };
  },
};
