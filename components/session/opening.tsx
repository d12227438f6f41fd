import { Skeleton, SkeletonRows } from '@/components/ui/skeleton';

/** For a snapshot: the socket keeps it up to date while the page is open, and a later visit needs a new one. */
export const READ_ONCE = { staleTime: Number.POSITIVE_INFINITY, gcTime: 0 };

export function Opening() {
  return (
    <div className="flex h-full flex-col">
      <div className="flex h-12 items-center border-b px-4">
        <Skeleton className="w-64" />
      </div>
      <div className="flex flex-1">
        <div className="hidden w-72.5 border-r bg-sidebar lg:block" />
        <div className="flex-1 px-7 pt-14">
          <SkeletonRows />
        </div>
        <div className="hidden w-77.5 border-l lg:block" />
      </div>
    </div>
  );
}
