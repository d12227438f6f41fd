import { ReviewPage } from '@/components/review/review-page';

export default function Page() {
  return <ReviewPage />;
}
