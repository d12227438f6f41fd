import { SpendPage } from '@/components/spend/spend-page';

export const metadata = { title: 'Spend' };

export default function Page() {
  return <SpendPage />;
}
