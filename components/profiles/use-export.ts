import { useMutation } from '@tanstack/react-query';
import { useTRPCClient } from '@/components/api/trpc';
import { saveFile } from '@/components/ui/save-file';
import { useProjectId } from './use-profiles';

/** Downloads one profile as a YAML file, or several as a ZIP archive of such files. */
export function useExport() {
  const client = useTRPCClient();
  const projectId = useProjectId();
  return useMutation({
    async mutationFn(ids: string[]) {
      const files = await client.profile.export.query({ ids, projectId });
      const [first] = files;
      if (first && files.length === 1)
        return saveFile(new File([first.content], first.path.replace(/^\w+\//, '')));
      const { strToU8, zipSync } = await import('fflate');
      const archive = zipSync(Object.fromEntries(files.map(({ path, content }) => [path, strToU8(content)])));
      saveFile(new File([new Uint8Array(archive)], 'profiles.zip'));
    },
  });
}
