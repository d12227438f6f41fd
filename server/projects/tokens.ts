/** The secret part of `user:password`, or the whole of a plain token. */
export function passwordOf(token: string): string {
  // In GitHub's older form, the token is the user and the password is a fixed word.
  const credentials = token.replace(/:(x-oauth-basic)?$/, '');
  return credentials.slice(credentials.indexOf(':') + 1);
}
