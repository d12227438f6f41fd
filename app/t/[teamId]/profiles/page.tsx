import { ProfilesPage } from '@/components/profiles/profiles-page';

export const metadata = { title: 'Profiles' };

export default function Page() {
  return <ProfilesPage />;
}
