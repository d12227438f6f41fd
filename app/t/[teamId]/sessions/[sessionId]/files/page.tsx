import { FileBrowser } from '@/components/files/file-browser';
import { SessionFrame } from '@/components/review/session-frame';

export default async function Page({ params }: { params: Promise<{ sessionId: string }> }) {
  const { sessionId } = await params;
  return (
    <SessionFrame key={sessionId} sessionId={sessionId} page="Files">
      <FileBrowser />
    </SessionFrame>
  );
}
