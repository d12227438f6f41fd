import { NewSessionPage } from '@/components/new-session/new-session-page';

export const metadata = { title: 'New session' };

export default function Page() {
  return <NewSessionPage />;
}
