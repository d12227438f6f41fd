import type { ReactNode } from 'react';
import { TeamFrame } from '@/components/shell/team-frame';

interface Props {
  params: Promise<{ teamId: string }>;
  children: ReactNode;
}

export default async function TeamLayout({ params, children }: Props) {
  return <TeamFrame teamId={(await params).teamId}>{children}</TeamFrame>;
}
