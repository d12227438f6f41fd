import { request } from '@octokit/request';
import { type Dispatcher, fetch, type RequestInit } from 'undici';
import { z } from 'zod';
import { Refusal } from '@/server/protocol/refusal';
import { networkRefusal, parseGitUrl, quoteRemote } from './http';

export interface GitHubRepository {
  /** `https://api.github.com`, or `https://<host>/api/v3` for GitHub Enterprise Server. */
  apiUrl: string;
  owner: string;
  repo: string;
}

export interface PullRequestDraft {
  head: string;
  base: string;
  title: string;
  body: string;
}

export interface PullRequest {
  number: number;
  url: string;
  /** False if one was already open for these branches. */
  created: boolean;
}

const pull = z.object({ number: z.number(), html_url: z.url({ protocol: /^https?$/ }) });
const failure = z.object({ status: z.number(), message: z.string(), response: z.object({}) });

/** The repository that a github.com clone URL names; null for any other host. */
export function gitHubRepositoryOf(cloneUrl: string): GitHubRepository | null {
  const { hostname, pathname } = parseGitUrl(cloneUrl);
  const [, owner, repo] = /^\/([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(pathname) ?? [];
  return hostname === 'github.com' && owner && repo
    ? { apiUrl: 'https://api.github.com', owner, repo }
    : null;
}

export async function openPullRequest(
  { apiUrl, owner, repo, token, dispatcher }: GitHubRepository & { token: string; dispatcher: Dispatcher },
  { head, base, title, body }: PullRequestDraft,
): Promise<PullRequest> {
  const api = request.defaults({
    baseUrl: apiUrl.replace(/\/$/, ''),
    headers: { authorization: `Bearer ${token}` },
    // fetch drops the authorization header when a redirect leaves the origin.
    request: { fetch: (url: string, init: RequestInit) => fetch(url, { ...init, dispatcher }) },
  });
  const summary = (data: unknown, created: boolean): PullRequest => {
    const { number, html_url } = pull.parse(data);
    return { number, url: html_url, created };
  };
  try {
    const query = { owner, repo, head: `${owner}:${head}`, base, state: 'open' } as const;
    const [open] = z.array(pull).parse((await api('GET /repos/{owner}/{repo}/pulls', query)).data);
    if (open) return summary(open, false);
    return summary(
      (await api('POST /repos/{owner}/{repo}/pulls', { owner, repo, head, base, title, body })).data,
      true,
    );
  } catch (error) {
    if (error instanceof z.ZodError)
      throw new Refusal('invalid', `${apiUrl} does not answer as GitHub's API does.`);
    const answer = failure.safeParse(error).data;
    if (!answer) throw networkRefusal(error, new URL(apiUrl).host);
    const said = quoteRemote(answer.message, token);
    if (![401, 403, 404].includes(answer.status)) {
      throw new Refusal('invalid', `GitHub did not open the pull request: ${said}`);
    }
    throw new Refusal(
      'forbidden',
      `Give a token that may open pull requests in ${owner}/${repo}. GitHub said: ${said}`,
    );
  }
}
