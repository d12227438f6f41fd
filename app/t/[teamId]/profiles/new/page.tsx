import { NewProfilePage } from '@/components/profiles/new-profile-page';

export const metadata = { title: 'New profile' };

export default function Page() {
  return <NewProfilePage />;
}
