'use client';

import { useQuery } from '@tanstack/react-query';
import { ChevronRight } from 'lucide-react';
import { memo } from 'react';
import { type RouterInputs, useTRPC } from '@/components/api/trpc';
import { NearViewport } from '@/components/files/code/near-viewport';
import { visibleText } from '@/components/files/code/visible-text';
import { LINE_PIXELS } from '@/components/files/code/windowed-rows';
import { Badge } from '@/components/ui/badge';
import { cn } from '@/components/ui/cn';
import { CopyButton } from '@/components/ui/copy-button';
import { SkeletonRows } from '@/components/ui/skeleton';
import { QueryState } from '@/components/ui/states';
import { Checkbox } from '@/components/ui/toggle';
import { DiffLines, type LineOptions } from './diff-lines';
import { describeMode, summariseFile } from './diff-rows';
import { type ChangedFile, LineCounts } from './file-status';

const HEADER_PIXELS = 38;
const SUMMARY_PIXELS = 44;
// A hunk's header, and the unchanged lines on both sides of it.
const CONTEXT_ROWS = 7;

export type Comparison = RouterInputs['changeRequest']['files'];

export interface DiffOptions extends LineOptions {
  comparison: Comparison;
  ignoreWhitespace: boolean;
}

interface Props {
  file: ChangedFile;
  options: DiffOptions;
  isViewed: boolean;
  isOpen: boolean;
  isConflicting: boolean;
  onViewedChange(file: ChangedFile, isViewed: boolean): void;
  onOpenChange(file: ChangedFile, isOpen: boolean): void;
}

/** Until it comes near the viewport it is an empty box, and its diff is not asked for. */
export const FileCard = memo(function FileCard(props: Props) {
  const { file, options, isOpen } = props;
  return (
    <NearViewport
      estimate={HEADER_PIXELS + (isOpen ? bodyPixels(file) : 0)}
      className="scroll-mt-13 rounded-lg border bg-card"
    >
      {() => (
        <section aria-label={visibleText(file.path)}>
          <FileHeader {...props} />
          {isOpen && <FileBody file={file} options={options} />}
        </section>
      )}
    </NearViewport>
  );
});

function bodyPixels(file: ChangedFile): number {
  if (summariseFile(file)) return SUMMARY_PIXELS;
  const isWhole = file.status === 'added' || file.status === 'deleted';
  return (file.additions + file.deletions + (isWhole ? 1 : CONTEXT_ROWS)) * LINE_PIXELS;
}

function FileHeader({ file, isViewed, isOpen, isConflicting, onViewedChange, onOpenChange }: Props) {
  const { path, oldPath, status } = file;
  const name = visibleText(oldPath === undefined ? path : `${oldPath} → ${path}`);
  const mode = describeMode(file);
  return (
    <div
      className={cn(
        'sticky top-11 z-10 flex h-9 items-center gap-2 rounded-[7px] bg-sidebar pr-3 pl-2',
        isOpen && 'rounded-b-none border-b',
      )}
    >
      <button
        type="button"
        aria-expanded={isOpen}
        className="flex min-w-0 items-center gap-1.5 rounded"
        onClick={() => onOpenChange(file, !isOpen)}
      >
        <ChevronRight className={cn('text-muted-foreground', isOpen && 'rotate-90')} />
        {/* A long path loses its start rather than the file's name. */}
        <span
          dir="rtl"
          title={name}
          className="truncate font-medium font-mono text-xs [font-variant-ligatures:none]"
        >
          <bdi dir="ltr">{name}</bdi>
        </span>
      </button>
      <CopyButton text={path} label="Copy the path" className="max-sm:hidden" />
      {status !== 'modified' && <Badge className="max-sm:hidden">{status}</Badge>}
      {mode && <Badge>{mode}</Badge>}
      {isConflicting && <Badge tone="danger">conflicts</Badge>}
      <span className="flex-1" />
      <LineCounts {...file} />
      <Checkbox
        label="Viewed"
        className="ml-1 shrink-0"
        checked={isViewed}
        onCheckedChange={(checked) => onViewedChange(file, checked)}
      />
    </div>
  );
}

function FileBody({
  file,
  options: { comparison, ignoreWhitespace, ...lineOptions },
}: Pick<Props, 'file' | 'options'>) {
  const summary = summariseFile(file);
  const query = useQuery(
    useTRPC().changeRequest.diff.queryOptions(
      { ...comparison, path: file.path, ignoreWhitespace },
      { enabled: !summary, staleTime: Number.POSITIVE_INFINITY },
    ),
  );
  const note = (text: string) => <p className="px-4 py-3 text-muted-foreground">{text}</p>;
  if (summary) return note(summary);
  const loading = (
    <div className="overflow-hidden px-3 pt-3" style={{ height: bodyPixels(file) }}>
      <SkeletonRows />
    </div>
  );
  return (
    <QueryState query={query} loading={loading}>
      {(diff) =>
        diff.hunks.length > 0 ? <DiffLines diff={diff} {...lineOptions} /> : note('Only white space changed.')
      }
    </QueryState>
  );
}
