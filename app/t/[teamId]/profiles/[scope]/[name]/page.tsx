import { ProfilePage } from '@/components/profiles/profile-page';

export const metadata = { title: 'Profile' };

export default function Page() {
  return <ProfilePage />;
}
