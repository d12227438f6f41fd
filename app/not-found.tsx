'use client';

import { SearchX } from 'lucide-react';
import { DeadEnd } from '@/components/shell/dead-end';

export default function NotFound() {
  return <DeadEnd icon={SearchX} title="Page not found" description="There is nothing at this address." />;
}
