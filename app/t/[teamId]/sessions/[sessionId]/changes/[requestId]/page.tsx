import { ReviewPage } from '@/components/review/review-page';

export default async function Page({ params }: { params: Promise<{ requestId: string }> }) {
  return <ReviewPage requestId={(await params).requestId} />;
}
