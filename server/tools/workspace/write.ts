import { z } from 'zod';
import { formatBytes } from '@/server/protocol/limits';
import { Refusal } from '@/server/protocol/refusal';
import type { WorkspaceFiles } from '@/server/sandbox/files/workspace-files';
import { decode, encode, misfit, type TextFile } from './encoding';
import { usualLineEnd } from './line-ends';
import { filePathSchema, type WorkspaceTool } from './workspace-tool';

const input = z.object({
  file_path: filePathSchema,
  content: z.string().describe('The complete text of the file'),
});

function previousText(files: WorkspaceFiles, path: string): TextFile | undefined {
  try {
    return decode(files.read(path));
  } catch (error) {
    // There is no form to keep. If the path cannot be written either, the write says why.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Read shows neither encoding nor line ends, so a model that rewrites a file could not keep them itself. */
function inFormOf(previous: TextFile | undefined, content: string): Buffer {
  if (!previous) return Buffer.from(content);
  const text = usualLineEnd(previous.text) === '\r\n' ? content.replace(/\r?\n/g, '\r\n') : content;
  return encode({
    ...previous,
    text,
    encoding: misfit(text, previous.encoding) ? 'utf-8' : previous.encoding,
  });
}

export const writeTool: WorkspaceTool<z.infer<typeof input>> = {
  name: 'Write',
  description:
    'Create a file, or replace all of its text. Missing folders are created. To change part of a file, use Edit.',
  input,
  effect: 'write',
  async run({ file_path, content }, { sandbox: { files } }) {
    const bytes = inFormOf(previousText(files, file_path), content);
    const changedFile = files.write(file_path, bytes);
    return { text: `Wrote ${formatBytes(bytes.length)} to ${changedFile}.`, changedFile };
  },
};
