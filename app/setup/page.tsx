import { SetUp } from '@/components/account/set-up';

export const metadata = { title: 'Set up' };

export default function Page() {
  return <SetUp />;
}
