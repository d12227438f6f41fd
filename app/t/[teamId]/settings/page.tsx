import { GeneralSettings } from '@/components/team/general-settings';

export const metadata = { title: 'Settings' };

export default function Page() {
  return <GeneralSettings />;
}
