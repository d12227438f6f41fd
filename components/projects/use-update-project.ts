import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';

/** Its error is for the caller to show in place. */
export function useUpdateProject(confirmation: string) {
  const trpc = useTRPC();
  const refresh = useRefresh(trpc.project.pathFilter());
  return useMutation(
    trpc.project.update.mutationOptions({
      meta: { inlineError: true },
      async onSuccess() {
        await refresh.onSuccess();
        toast.success(confirmation);
      },
    }),
  );
}
