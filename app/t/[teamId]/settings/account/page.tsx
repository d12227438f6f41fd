import { AccountSettings } from '@/components/team/account-settings';

export const metadata = { title: 'Account' };

export default function Page() {
  return <AccountSettings />;
}
