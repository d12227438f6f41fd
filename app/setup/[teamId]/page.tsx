import { SetUpModel } from '@/components/account/set-up-model';

export const metadata = { title: 'Connect a model' };

export default async function Page({ params }: { params: Promise<{ teamId: string }> }) {
  return <SetUpModel teamId={(await params).teamId} />;
}
