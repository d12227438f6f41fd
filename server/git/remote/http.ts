import { type Dispatcher, request } from 'undici';
import { Refusal } from '@/server/protocol/refusal';

export interface HttpRemote {
  url: string;
  /** An access token, or `user:password` for hosts that need a particular user name. */
  token?: string;
  /** Carries every request, redirects included, so that its address guard sees them all. */
  dispatcher: Dispatcher;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** One conversation with a git server over smart HTTP. */
export class GitConnection {
  private readonly home: URL;
  /** Where the repository turned out to be, after redirects. */
  private base: URL;

  constructor(
    private readonly remote: HttpRemote,
    private readonly service: 'git-upload-pack' | 'git-receive-pack',
    private readonly signal?: AbortSignal,
  ) {
    this.home = parseGitUrl(remote.url);
    this.base = this.home;
  }

  /** Asks for the server's refs. As in git, only this first request follows redirects. */
  async discover(): Promise<AsyncIterable<Buffer>> {
    let url = this.at(`/info/refs?service=${this.service}`);
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const response = await this.send(url, 'GET', {});
      const { location } = response.headers;
      if (!REDIRECTS.includes(response.statusCode) || typeof location !== 'string') {
        this.base = new URL(url.origin + url.pathname.replace(/\/info\/refs$/, ''));
        return this.bodyOf(response, 'advertisement');
      }
      await response.body.dump();
      const next = URL.canParse(location, url) ? new URL(location, url) : null;
      if (next?.protocol !== 'https:' && next?.protocol !== url.protocol) {
        throw new Refusal('invalid', `${this.home} redirects to an insecure address. Check the URL.`);
      }
      url = next;
    }
    throw new Refusal('invalid', `${this.home} redirects too many times. Check the URL.`);
  }

  async call(body: Buffer): Promise<AsyncIterable<Buffer>> {
    const headers = {
      'content-type': `application/x-${this.service}-request`,
      accept: `application/x-${this.service}-result`,
    };
    return this.bodyOf(await this.send(this.at(`/${this.service}`), 'POST', headers, body), 'result');
  }

  /** Makes the server's own words fit to show. */
  quote(text: string): string {
    return quoteRemote(text, this.remote.token);
  }

  private at(suffix: string): URL {
    return new URL(this.base.href.replace(/\/$/, '') + suffix);
  }

  private async send(url: URL, method: 'GET' | 'POST', headers: Record<string, string>, body?: Buffer) {
    const { token, dispatcher } = this.remote;
    const all = {
      ...headers,
      // Some hosts speak the smart protocol only to agents that start with "git/".
      'user-agent': 'git/deputree',
      ...(token && url.origin === this.home.origin && { authorization: `Basic ${basicCredentials(token)}` }),
    };
    try {
      return await request(url, { method, headers: all, body, dispatcher, signal: this.signal });
    } catch (error) {
      this.signal?.throwIfAborted();
      throw networkRefusal(error, url.host);
    }
  }

  private async bodyOf({ statusCode, headers, body }: Dispatcher.ResponseData, kind: string) {
    if (
      statusCode === 200 &&
      String(headers['content-type']).startsWith(`application/x-${this.service}-${kind}`)
    ) {
      return this.chunksOf(body);
    }
    await body.dump();
    throw this.refusalFor(statusCode);
  }

  private async *chunksOf(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      yield* body;
    } catch (error) {
      this.signal?.throwIfAborted();
      throw networkRefusal(error, this.base.host);
    }
  }

  private refusalFor(status: number): Refusal {
    const access = this.service === 'git-receive-pack' ? 'write' : 'read';
    if (status === 401 || status === 403) {
      if (this.base.origin !== this.home.origin) {
        return new Refusal(
          'forbidden',
          `${this.home} has moved to ${this.base}, which needs a token. Use that URL.`,
        );
      }
      const problem = this.remote.token ? 'did not accept the token' : 'needs a token';
      return new Refusal(
        'forbidden',
        `${this.home} ${problem}. Give one that may ${access} this repository.`,
      );
    }
    if (status === 404) {
      return new Refusal(
        'not_found',
        `There is no repository at ${this.home}. Check the URL, and the token if the repository is private.`,
      );
    }
    if (status === 200) {
      return new Refusal(
        'invalid',
        `${this.home} is not a git repository. Give the URL that git clone takes.`,
      );
    }
    return new Refusal('invalid', `${this.home} answered with HTTP status ${status}. Try again later.`);
  }
}

/** Never repeats the text, which may hold a password. */
export function parseGitUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new Refusal(
      'invalid',
      'Give the HTTPS URL of the repository, such as https://example.com/team/app.git.',
    );
  }
  if (url.username || url.password || url.search) {
    throw new Refusal(
      'invalid',
      'Leave credentials and queries out of the URL, and give the token separately.',
    );
  }
  url.hash = '';
  return url;
}

function basicCredentials(token: string): string {
  return Buffer.from(token.includes(':') ? token : `x-access-token:${token}`).toString('base64');
}

export function quoteRemote(text: string, token: string | undefined): string {
  const secrets = token ? [basicCredentials(token), token, token.slice(token.indexOf(':') + 1)] : [];
  const hidden = secrets.filter(Boolean).reduce((rest, secret) => rest.replaceAll(secret, '[token]'), text);
  return hidden
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, 500);
}

/** A dispatcher's own Refusal comes through as it is, however deeply it was wrapped. */
export function networkRefusal(error: unknown, host: string): Refusal {
  let code = '';
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof Refusal) return cause;
    if ('code' in cause && typeof cause.code === 'string') code = ` (${cause.code})`;
  }
  return new Refusal('invalid', `The connection to ${host} failed${code}. Check the URL, and try again.`);
}
