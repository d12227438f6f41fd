import { formatBytes, LIMITS } from '@/server/protocol/limits';
import { MOST_PROFILE_FILES, PROFILE_EXTENSION } from '@/server/protocol/profile';

export interface PickedFile {
  path: string;
  file: File;
}

/** Base64 adds a third, and the paths take some room. */
const MOST_BYTES = LIMITS.requestBodyBytes * (5 / 8);
const SKIPPED_FOLDERS = /(^|\/)(\.git|node_modules)(\/|$)/;

/** A folder may hold much else. A file that was picked by itself always gets an answer. */
function isWanted(path: string): boolean {
  return !path.includes('/') || (PROFILE_EXTENSION.test(path) && !SKIPPED_FOLDERS.test(path));
}

export function chosenFiles(files: FileList | null): PickedFile[] {
  return [...(files ?? [])]
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter(({ path }) => isWanted(path));
}

/** Call it while the drop is being handled: afterwards the browser empties `items`. */
export async function droppedFiles({ items }: DataTransfer): Promise<PickedFile[]> {
  const reading = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) return filesIn(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(reading)).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<PickedFile[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    if (!isWanted(path)) return [];
    return [
      {
        path,
        file: await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      },
    ];
  }
  if (SKIPPED_FOLDERS.test(path)) return [];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: PickedFile[] = [];
  // A reader hands its entries over in batches, and an empty one ends them.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

export async function encodeFiles(picked: PickedFile[]): Promise<{ path: string; base64: string }[]> {
  if (picked.length === 0) throw new Error('There is no .md, .yaml or .yml file in that folder.');
  // One byte past the limit is enough for the server to refuse a file.
  const parts = picked.map(({ path, file }) => ({ path, blob: file.slice(0, LIMITS.profileFileBytes + 1) }));
  if (
    parts.length > MOST_PROFILE_FILES ||
    parts.reduce((bytes, { blob }) => bytes + blob.size, 0) > MOST_BYTES
  ) {
    throw new Error(
      `An import takes at most ${MOST_PROFILE_FILES} files and ${formatBytes(MOST_BYTES)}. Import these in parts.`,
    );
  }
  parts.sort((a, b) => a.path.localeCompare(b.path));
  return Promise.all(parts.map(async ({ path, blob }) => ({ path, base64: await toBase64(blob) })));
}

function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
