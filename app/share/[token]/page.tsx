import { SharedPage } from '@/components/session/shared-page';

export default async function Page({ params }: { params: Promise<{ token: string }> }) {
  return <SharedPage token={(await params).token} />;
}
