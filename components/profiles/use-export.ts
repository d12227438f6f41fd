import { useMutation } from '@tanstack/react-query';
import { useTRPCClient } from '@/components/api/trpc';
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
        return download(new File([first.content], first.path.replace(/^\w+\//, '')));
      const { strToU8, zipSync } = await import('fflate');
      const archive = zipSync(Object.fromEntries(files.map(({ path, content }) => [path, strToU8(content)])));
      download(new File([new Uint8Array(archive)], 'profiles.zip'));
    },
  });
}

function download(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  URL.revokeObjectURL(href);
}
