import { useRouter } from 'next/navigation';
import { useTeam } from '@/components/api/use-team';

export function useOpenSession() {
  const team = useTeam();
  const router = useRouter();
  return ({ id }: { id: string }) => router.push(team.href(`/sessions/${id}`));
}
