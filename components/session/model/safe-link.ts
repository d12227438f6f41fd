const PROTOCOLS = ['http:', 'https:', 'mailto:'];

/** Where a model's link may lead. A relative one would point into this app, so it leads nowhere. */
export function safeLink(href: string | undefined): string | undefined {
  if (!href || !URL.canParse(href)) return undefined;
  const url = new URL(href);
  return PROTOCOLS.includes(url.protocol) ? url.href : undefined;
}
