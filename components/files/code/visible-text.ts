/** What is shown of one line. Minified files have lines of megabytes. */
const LONGEST_LINE = 4000;

// Control characters but for the tab, and those that hide or reorder the text around them.
const UNSEEN = /[^\P{Cc}\t]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/** Spells out what would make a name or a line read as something that it is not. */
export function visibleText(text: string): string {
  return text.replace(
    UNSEEN,
    (mark) => `⟨U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}

/** A line of code as it is shown, without its carriage return. */
export function visibleLine(text: string): string {
  const line = text.replace(/\r$/, '');
  const rest = line.length - LONGEST_LINE;
  const more = rest > 0 ? ` … and ${rest.toLocaleString('en')} more characters` : '';
  return visibleText(line.slice(0, LONGEST_LINE)) + more;
}
