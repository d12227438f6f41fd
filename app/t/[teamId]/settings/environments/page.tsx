import { EnvironmentSettings } from '@/components/team/environments/environment-settings';

export const metadata = { title: 'Environments' };

export default function Page() {
  return <EnvironmentSettings />;
}
