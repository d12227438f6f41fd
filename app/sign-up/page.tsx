import { SignUp } from '@/components/account/sign-up';

export const metadata = { title: 'Sign up' };

export default function Page() {
  return <SignUp />;
}
