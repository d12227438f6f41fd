import { FileFault } from './file-fault';
import { type Fields, fold, parseFields } from './yaml-fields';

const KEY = /^([A-Za-z_][\w-]*)[ \t]*:(?=\s|$)/;
/** They look like keys, but belong to the sample dialogues that people put into descriptions. */
const DIALOGUE = /^(user|assistant|context|commentary|examples?\d*|note)$/;
/** YAML would take these for an alias and a comment. */
const BARE_SYMBOL = /^(tools|color)([ \t]*:[ \t]+)(\*|#[\da-f]{3,8})[ \t]*$/i;

/**
 * YAML as people write it in frontmatter: a description is prose, whatever colons and line breaks it holds.
 * The rest is parsed strictly, and every line keeps its number.
 */
export function parseLooseFields(source: string, firstLine: number, known: readonly string[]): Fields {
  // Text copied from a web page has no-break spaces, which YAML does not take for the space after a key.
  const lines = source.split('\n').map((line) => line.trimEnd().replace(/^(\s*[\w-]+:)\u00A0/, '$1 '));
  const keys = new Set(known.map(fold));
  const start = lines.findIndex((line) => keyOf(line) === 'description');
  if (start >= 0) {
    const end = endOfDescription(lines, start, keys);
    refuseMistypedLimits(lines.slice(start, end), firstLine + start);
    const description = readDescription(lines.slice(start, end).join('\n'));
    if (description !== undefined)
      lines.fill('', start, end)[start] = `description: ${JSON.stringify(description)}`;
  }
  const mended = lines.map((line) => line.replace(BARE_SYMBOL, '$1$2"$3"'));
  try {
    return parseFields(mended.join('\n'), firstLine).spelledAs(known);
  } catch {
    return parseFields(withoutUnknownValues(mended, keys).join('\n'), firstLine).spelledAs(known);
  }
}

function keyOf(line: string): string | undefined {
  const key = KEY.exec(line)?.[1];
  return key && fold(key);
}

/** After the last line, before the next known key, that cannot belong to some other key. */
function endOfDescription(lines: string[], start: number, known: Set<string>): number {
  const lastClosing = lines.findLastIndex((line) => /<\/example>/i.test(line));
  let end = start + 1;
  let isInExample = false;
  for (let index = start; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const key = index === start ? undefined : keyOf(line);
    if (key && known.has(key) && !isInExample) break;
    const isProse = key ? DIALOGUE.test(key) : /^[^\s#-]/.test(line);
    const continuesProse = !key && end === index && !line.startsWith('#');
    if (isInExample || isProse || continuesProse) end = index + 1;
    const tag = line.match(/<\/?example>/gi)?.at(-1);
    if (tag) isInExample = !tag.includes('/') && index < lastClosing;
  }
  return end;
}

/** Taken for prose, a mistyped limit would be lost, and the profile would get every tool. */
function refuseMistypedLimits(block: string[], firstLine: number): void {
  if (/^[^:]*:\s*[|>"']/.test(block[0] ?? '')) return;
  for (const [index, line] of block.entries()) {
    const [, indent, key, next] = /^(\s*)(tools|disallowedTools|permission):(.?)/.exec(line) ?? [];
    if (indent)
      throw new FileFault(`The key "${key}" is indented. Start it at the margin.`, firstLine + index);
    if (next?.trim()) throw new FileFault(`Put a space after the colon of "${key}".`, firstLine + index);
  }
}

/** The text as it stands, or nothing where YAML reads all of it. */
function readDescription(block: string): string | undefined {
  const text = block.replace(KEY, '').trim();
  try {
    const { values } = parseFields(block);
    const [value] = values.values();
    const losesComment = !/^["'|>]/.test(text) && /(^|\s)#/.test(text);
    if (values.size === 1 && typeof value === 'string' && !losesComment) return undefined;
  } catch (error) {
    if (!(error instanceof FileFault)) throw error;
  }
  return text.replace(/^[|>][+-]?\n/, '').replace(/^(["'])([\s\S]*)\1$/, '$2');
}

/** A mistake under a key that nobody reads is no reason to refuse the file. */
function withoutUnknownValues(lines: string[], known: Set<string>): string[] {
  let isUnknown = false;
  return lines.map((line) => {
    const key = KEY.exec(line)?.[1];
    if (key) isUnknown = !known.has(fold(key));
    if (!isUnknown) return line;
    if (key) return `${key}:`;
    // Anything else that is unindented may be a mistyped known key, so it stays and is reported.
    return /^[\s\]}-]/.test(line) ? '' : line;
  });
}
