import type { ServerResponse } from 'node:http';
import { DEAD_LINK } from '@/server/teams/share-links';

// Not a page of Next's, because those cannot ask the database which status to answer with.
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Link unavailable · Deputree</title>
<style>
  body { display: grid; place-items: center; min-height: 100dvh; margin: 0; font: 15px/1.5 system-ui, sans-serif }
  main { padding: 24px; text-align: center }
  h1 { margin: 0; font-size: 20px; font-weight: 600 }
  p { margin: 8px 0 0; opacity: 0.7 }
</style>
<main>
  <h1>${DEAD_LINK}</h1>
  <p>Ask whoever shared the session with you for a new link.</p>
</main>
</html>`;

export function sendDeadLinkPage(response: ServerResponse): void {
  response.writeHead(404, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    'cache-control': 'no-store',
  });
  response.end(PAGE);
}
