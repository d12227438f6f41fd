import { DashboardPage } from '@/components/dashboard/dashboard-page';

export const metadata = { title: 'Sessions' };

export default function Page() {
  return <DashboardPage />;
}
