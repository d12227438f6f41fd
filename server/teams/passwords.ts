import { randomBytes, type ScryptOptions, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import pLimit from 'p-limit';

// One of OWASP's equally strong settings: the one that takes 16 MiB.
const COST = { N: 2 ** 14, r: 8, p: 5 };
const KEY_BYTES = 32;

const derive = promisify<string, string, number, ScryptOptions, Buffer>(scrypt);
// File access shares Node's four worker threads, and a flood of sign-ins must not take them all.
const inTurn = pLimit(2);

function deriveKey(password: string, salt: string): Promise<Buffer> {
  // Keyboards differ in how they encode the same accented letter.
  return inTurn(() => derive(password.normalize('NFKC'), salt, KEY_BYTES, COST));
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  return ['v1', salt, (await deriveKey(password, salt)).toString('base64url')].join('.');
}

/** Takes as long with no hash as with one, so that timing doesn't tell who has an account. */
export async function verifyPassword(password: string, hash: string | null | undefined): Promise<boolean> {
  const [, salt = '', expected] = hash?.split('.') ?? [];
  const actual = await deriveKey(password, salt);
  return expected !== undefined && timingSafeEqual(actual, Buffer.from(expected, 'base64url'));
}
