import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { toText } from '@/server/profiles/formats/text';
import { formatBytes, LIMITS } from '@/server/protocol/limits';
import { MOST_PROFILE_FILES, PROFILE_EXTENSION } from '@/server/protocol/profile';
import { Refusal } from '@/server/protocol/refusal';
import { Client, type ClientOptions } from './client';
import { EXIT } from './exit-codes';
import { print, tell } from './terminal';

interface ProfileFile {
  path: string;
  content: string;
}

interface ImportRow {
  path: string;
  agent: { name: string; version: number } | null;
  warnings: string[];
  error: string | null;
}

function refuse({ message }: Error): never {
  throw new Refusal('invalid', message);
}

function fail(message: string): void {
  tell(message);
  process.exitCode = EXIT.refused;
}

/** Sends the files in one request, since they may delegate to each other. */
export async function importFiles(given: string[], options: ClientOptions): Promise<void> {
  const client = new Client(options);
  const paths = new Set((await Promise.all(given.map(filesAt)).catch(refuse)).flat());
  if (paths.size === 0) throw new Refusal('not_found', 'There is no .md, .yaml or .yml file to import.');
  if (paths.size > MOST_PROFILE_FILES)
    throw new Refusal('too_large', `An import takes at most ${MOST_PROFILE_FILES} files, not ${paths.size}.`);

  const files: ProfileFile[] = [];
  for (const path of paths) {
    await readProfile(path).then(
      (content) => files.push({ path, content }),
      ({ message }) => fail(`${path}: ${message}`),
    );
  }
  const { data } = await client.post<{ data: ImportRow[] }>('/agents/import', { files });
  for (const { path, agent, warnings, error } of data) {
    if (agent) print(`${path}: imported as ${agent.name}, version ${agent.version}`);
    if (error) fail(error);
    for (const warning of warnings) tell(`${path}: warning: ${warning}`);
  }
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = await readdir(path, { recursive: true });
  return names
    .filter((name) => PROFILE_EXTENSION.test(name))
    .map((name) => join(path, name))
    .sort();
}

async function readProfile(path: string): Promise<string> {
  if ((await stat(path)).size > LIMITS.profileFileBytes)
    throw new Error(`It exceeds the limit of ${formatBytes(LIMITS.profileFileBytes)} for a profile file.`);
  return toText(await readFile(path));
}

export async function exportFiles(
  names: string[],
  { out, force, ...options }: ClientOptions & { out: string; force?: boolean },
): Promise<void> {
  const query = new URLSearchParams(names.map((name) => ['ids[]', name]));
  const { data } = await new Client(options).get<{ data: ProfileFile[] }>(`/profiles/export?${query}`);
  if (data.length === 0) return tell('The team has no global profiles. Name a built-in one to export it.');

  await mkdir(out, { recursive: true }).catch(refuse);
  const written = new Set<string>();
  for (const { path, content } of data) {
    // The server's path never chooses the folder.
    const file = join(out, basename(path));
    const existing = await readFile(file, 'utf8').catch(() => content);
    if (written.has(file)) fail(`${path} was left out, since ${file} holds another profile of that name.`);
    else if (existing !== content && !force) fail(`${file} exists, and differs. Add --force to replace it.`);
    else await writeFile(file, content).then(() => print(file), refuse);
    written.add(file);
  }
}
