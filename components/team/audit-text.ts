/** `member.role_changed` and `revokedKeys` as words, so that a new kind of entry needs no wording here. */
function inWords(name: string): string {
  return name
    .replace(/[._]/g, ' ')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase();
}

export function describeAction(action: string): string {
  return inWords(action).replace(/^./, (letter) => letter.toUpperCase());
}

/** An entry's facts. Ids are left out where a name or title says the same to a person. */
export function describeDetail(detail: Record<string, unknown>): [label: string, value: string][] {
  const facts = Object.entries(detail).filter(([, value]) => value !== null && value !== undefined);
  const isNamed = 'name' in detail || 'title' in detail;
  return facts
    .filter(([key]) => !(isNamed && /^id$|Id$/.test(key)))
    .map(([key, value]) => [inWords(key), describeValue(value)]);
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(describeValue).join(', ');
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
