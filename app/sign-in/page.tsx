import { SignIn } from '@/components/account/sign-in';

export const metadata = { title: 'Sign in' };

export default function Page() {
  return <SignIn />;
}
