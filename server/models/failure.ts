import { ModelError, type ModelFault } from '@/server/protocol/conversation';
import { Refusal } from '@/server/protocol/refusal';
import type { ConnectedProvider } from './targets';

const DETAIL_CHARACTERS = 400;
const SHORTEST_SECRET = 4;

interface FailureReport {
  fault: ModelFault;
  /** Follows the provider's name in a sentence. */
  problem: string;
  advice: string;
  /** The provider's or the network's own words. */
  detail?: string;
  /** Whether the same request could succeed later, with nothing mended. */
  transient: boolean;
  retryAfterMs?: number;
}

/** A `ModelError` that also says whether, and when, to try again. */
export class ProviderFailure extends ModelError {
  readonly transient: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(provider: ConnectedProvider, report: FailureReport) {
    const detail = report.detail ? ` (${quotable(report.detail, provider.apiKey.trim())})` : '';
    super(report.fault, `${provider.name} ${report.problem}${detail}. ${report.advice}`);
    this.transient = report.transient;
    this.retryAfterMs = report.retryAfterMs;
  }
}

export function brokenOff(provider: ConnectedProvider, detail?: string): ProviderFailure {
  return new ProviderFailure(provider, {
    fault: 'unreachable',
    problem: 'broke off its reply',
    detail,
    advice: 'Try again. If it keeps happening, check the server and any proxy in front of it.',
    transient: true,
  });
}

export function notAModelApi(provider: ConnectedProvider, detail: string): ProviderFailure {
  return new ProviderFailure(provider, {
    fault: 'rejected',
    problem: `does not answer as a model API at ${provider.baseUrl}`,
    detail,
    advice: 'Check its base URL in the model settings; most end in /v1.',
    transient: false,
  });
}

/** Explains an error of the network, or of the address guard, however deeply it was wrapped. */
export function connectionFailure(provider: ConnectedProvider, error: unknown): ProviderFailure {
  if (error instanceof Error && error.cause) return connectionFailure(provider, error.cause);
  const problem = `could not be reached at ${provider.baseUrl}`;
  if (error instanceof Refusal) {
    return new ProviderFailure(provider, {
      fault: 'unreachable',
      problem,
      advice: error.message,
      transient: false,
    });
  }
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (code === 'UND_ERR_SOCKET' || code === 'ECONNRESET') return brokenOff(provider, message);
  const isTls = /CERT|ERR_SSL|ERR_TLS|UNABLE_TO_VERIFY/.test(code);
  return new ProviderFailure(provider, {
    fault: 'unreachable',
    problem,
    detail: message || code,
    advice: isTls
      ? 'Check that it speaks HTTPS. The operator can trust a private certificate with NODE_EXTRA_CA_CERTS.'
      : 'Check that it is running, and its base URL in the model settings.',
    transient: !isTls,
  });
}

/** Providers echo the keys that they refuse. The key goes first, so that cutting cannot leave part of it. */
function quotable(detail: string, apiKey: string): string {
  const masked = apiKey.length >= SHORTEST_SECRET ? detail.replaceAll(apiKey, '[key]') : detail;
  const line = masked.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > DETAIL_CHARACTERS ? `${line.slice(0, DETAIL_CHARACTERS)}…` : line.replace(/\.$/, '');
}
