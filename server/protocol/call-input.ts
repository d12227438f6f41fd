const LABEL_CHARACTERS = 80;

/** A call's arguments as an object, or undefined if the model wrote anything else. None means `{}`. */
export function parseArguments(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = json.trim() === '' ? {} : JSON.parse(json);
    const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
    return isObject ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

/** The start of a text, never ending in half a character. */
export function startOf(text: string, characters: number): string {
  return text.length <= characters ? text : text.slice(0, characters).replace(/[\ud800-\udbff]$/, '');
}

/** The start of a text as one line, for titles and labels. */
export function headline(text: string, characters = LABEL_CHARACTERS): string {
  const line = startOf(text.trimStart(), characters * 4)
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ')
    .trim();
  return line.length <= characters ? line : `${startOf(line, characters - 1).trimEnd()}…`;
}

/** What a call is about, in a few words: its path, pattern, command or task. */
export function callLabel(json: string): string {
  const input = parseArguments(json) ?? {};
  const subject = [input.file_path, input.command, input.pattern, input.description, input.agent_name]
    .concat(Object.values(input))
    .find((value) => typeof value === 'string');
  return headline(subject ?? '');
}
