import type { Metadata } from 'next';
import { ApiReference } from '@/components/api-reference/api-reference';

export const metadata: Metadata = { title: 'API reference' };

export default function Page() {
  return <ApiReference />;
}
