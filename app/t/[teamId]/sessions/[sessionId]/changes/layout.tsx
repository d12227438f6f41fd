import type { ReactNode } from 'react';
import { SessionFrame } from '@/components/review/session-frame';

export default async function Layout(props: { params: Promise<{ sessionId: string }>; children: ReactNode }) {
  const { sessionId } = await props.params;
  return (
    <SessionFrame key={sessionId} sessionId={sessionId} page="Changes">
      {props.children}
    </SessionFrame>
  );
}
