import { Invitation } from '@/components/account/invitation';

export const metadata = { title: 'Invitation' };

export default async function Page({ params }: { params: Promise<{ token: string }> }) {
  return <Invitation token={(await params).token} />;
}
