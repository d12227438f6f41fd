import fc from 'fast-check';
import type { TestFile } from './test-repository';

export type Files = Record<string, TestFile>;

const COMMON_LINES = ['\n', '}\n', '  return;\n', 'caf\xe9\n', 'dos\r\n'];
const index = fc.noBias(fc.nat(999));
const pick = <T>(items: readonly T[], at: number) => items[at % items.length];

const line = fc.oneof(
  { weight: 2, arbitrary: fc.constantFrom(...COMMON_LINES) },
  { weight: 3, arbitrary: index.map((number) => `statement ${number}\n`) },
);
const lines = (minLength: number, maxLength: number) =>
  fc.noBias(fc.array(line, { minLength, maxLength, size: 'max' })).map((all) => all.join(''));

const file: fc.Arbitrary<TestFile> = fc.oneof(
  { weight: 14, arbitrary: lines(6, 24).map((content) => ({ mode: '100644' as const, content })) },
  { weight: 1, arbitrary: lines(0, 8).map((text) => ({ mode: '100755' as const, content: `${text}end` })) },
  {
    weight: 1,
    arbitrary: lines(2, 8).map((text) => ({ mode: '100644' as const, content: `\0\xff${text}` })),
  },
  { weight: 1, arbitrary: lines(0, 1).map((content) => ({ mode: '100644' as const, content })) },
  { weight: 1, arbitrary: index.map((number) => ({ mode: '120000' as const, content: `to-${number}` })) },
  { weight: 1, arbitrary: index.map((number) => ({ mode: '160000' as const, content: commitId(number) })) },
);

function commitId(number: number): string {
  return String(number + 1).padStart(40, '0');
}

/** Starting files and lists of changes, whose paths are made of `names`. Few names make for many clashes. */
export function generatedFiles(names: readonly string[]) {
  const name = fc.noBias(fc.constantFrom(...names));
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const edit = { file: index, at: index, remove: fc.nat(2), insert: lines(0, 3) };
  const step = <Kind extends string, Fields>(
    weight: number,
    kind: Kind,
    fields: { [Key in keyof Fields]: fc.Arbitrary<Fields[Key]> },
  ) => ({ weight, arbitrary: fc.record(fields).map((values) => ({ kind, ...(values as Fields) })) });

  const change = fc.oneof(
    step(10, 'edit', edit),
    step(2, 'put', { path, content: file }),
    step(2, 'putBeside', { file: index, name, content: file }),
    step(1, 'replace', { file: index, content: file }),
    step(1, 'delete', { file: index }),
    step(1, 'chmod', { file: index }),
    step(1, 'copy', { file: index, path }),
    step(2, 'move', { file: index, path }),
    step(2, 'moveAndEdit', { ...edit, path }),
    step(2, 'moveFolder', { file: index, path }),
  );
  type Change = typeof change extends fc.Arbitrary<infer Value> ? Value : never;

  function applyOne(files: Files, next: Change): void {
    if (next.kind === 'put') {
      put(files, next.path, next.content);
      return;
    }
    const from = pick(Object.keys(files).sort(), next.file);
    if (from === undefined) return;
    const old = files[from];
    const folder = from.slice(0, from.lastIndexOf('/') + 1);
    if (['delete', 'move', 'moveAndEdit'].includes(next.kind)) delete files[from];

    if (next.kind === 'edit') files[from] = edited(old, next);
    if (next.kind === 'replace') files[from] = next.content;
    if (next.kind === 'putBeside') put(files, folder + next.name, next.content);
    if (next.kind === 'copy' || next.kind === 'move') put(files, next.path, old);
    if (next.kind === 'moveAndEdit') put(files, next.path, edited(old, next));
    if (next.kind === 'chmod' && old.mode.startsWith('100')) {
      files[from] = { ...old, mode: old.mode === '100644' ? '100755' : '100644' };
    }
    if (next.kind === 'moveFolder' && folder) {
      const inside = Object.entries(files).filter(([path]) => path.startsWith(folder));
      for (const [path] of inside) delete files[path];
      for (const [path, moved] of inside) put(files, `${next.path}/${path.slice(folder.length)}`, moved);
    }
  }

  return {
    start: fc.noBias(fc.array(fc.tuple(path, file), { minLength: 2, maxLength: 7 })).map((entries) => {
      const files: Files = {};
      for (const [path, content] of entries) put(files, path, content);
      return files;
    }),
    changes: (maxLength: number) => fc.array(change, { minLength: 1, maxLength }),
    apply(before: Files, ...lists: Change[][]): Files {
      const files = { ...before };
      for (const next of lists.flat()) applyOne(files, next);
      return files;
    },
  };
}

/** Removes whatever is in the way, so files become folders and folders become files. */
function put(files: Files, path: string, content: TestFile): void {
  for (const other of Object.keys(files)) {
    if (other.startsWith(`${path}/`) || path.startsWith(`${other}/`)) delete files[other];
  }
  files[path] = content;
}

function edited({ mode, content }: TestFile, edit: { at: number; remove: number; insert: string }): TestFile {
  if (mode === '160000') return { mode, content: commitId(edit.at) };
  if (mode === '120000') return { mode, content: `to-${edit.at}` };
  const all = content.split(/(?<=\n)/);
  all.splice(edit.at % (all.length + 1), edit.remove, edit.insert);
  return { mode, content: all.join('') };
}
