import { signOut } from './sign-in-flow';

export function SignedInAs({ email, next }: { email: string; next?: string }) {
  return (
    <>
      Signed in as {email}.{' '}
      <button type="button" className="link" onClick={() => signOut(next)}>
        Sign out
      </button>
    </>
  );
}
