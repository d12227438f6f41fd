import { KeySettings } from '@/components/team/key-settings';

export const metadata = { title: 'API keys' };

export default function Page() {
  return <KeySettings />;
}
