import { z } from 'zod';
import { Refusal } from '@/server/protocol/refusal';
import { decode, encode, misfit } from './encoding';
import { replaceAcrossLineEnds, toLf } from './line-ends';
import { filePathSchema, plural, type WorkspaceTool } from './workspace-tool';

const input = z.object({
  file_path: filePathSchema,
  old_string: z
    .string()
    .min(1, 'Must not be empty. To create a file, use Write')
    .describe('The exact text to replace, copied from the file'),
  new_string: z.string().describe('The text to put in its place'),
  replace_all: z.boolean().optional().describe('true to replace every match'),
});

/** Overlapping matches count as one when replaced, yet leave it open which was meant. */
function overlapsItself(text: string, needle: string): boolean {
  return text.includes(needle, text.indexOf(needle) + 1);
}

export const editTool: WorkspaceTool<z.infer<typeof input>> = {
  name: 'Edit',
  description:
    'Replace text in an existing file. Read the file first. old_string must match exactly once, unless replace_all is true.',
  input,
  effect: 'write',
  async run({ file_path, old_string, new_string, replace_all }, { sandbox: { files } }) {
    if (toLf(old_string) === toLf(new_string)) {
      throw new Refusal(
        'invalid',
        'old_string and new_string are the same. Put the changed text in new_string.',
      );
    }
    const file = decode(files.read(file_path));
    if (!file) throw new Refusal('invalid', `${file_path} is a binary file. Edit changes only text.`);

    const { text, count } = replaceAcrossLineEnds(file.text, old_string, new_string);
    if (count === 0) {
      throw new Refusal(
        'invalid',
        `Found 0 matches of old_string in ${file_path}. Read the file and copy the text exactly, with its spaces and indentation.`,
      );
    }
    if (!replace_all && (count > 1 || overlapsItself(toLf(file.text), toLf(old_string)))) {
      throw new Refusal(
        'invalid',
        `Found ${count > 1 ? count : 'overlapping'} matches of old_string in ${file_path}. Add nearby lines to old_string so that it matches once, or set replace_all to true.`,
      );
    }
    const character = misfit(new_string, file.encoding);
    if (character) {
      throw new Refusal(
        'invalid',
        `${file_path} is saved as Latin-1, which cannot hold "${character}". Leave that character out, or convert the file to UTF-8 first.`,
      );
    }

    const changedFile = files.write(file_path, encode({ ...file, text }));
    return { text: `Made ${plural(count, 'replacement')} in ${changedFile}.`, changedFile };
  },
};
