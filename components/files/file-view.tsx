'use client';

import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, Binary, Download, File, FileWarning, WrapText } from 'lucide-react';
import { useMemo, useState } from 'react';
import { errorCode, type RouterInputs, useTRPC } from '@/components/api/trpc';
import { useSessionFrame } from '@/components/review/session-frame';
import { Button, IconButton } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { CopyButton } from '@/components/ui/copy-button';
import { SkeletonRows } from '@/components/ui/skeleton';
import { EmptyState, ErrorState } from '@/components/ui/states';
import { formatBytes } from '@/server/protocol/limits';
import { CODE, CodeText, LINE_NUMBER, WRAPPED } from './code/code-text';
import { ScrollArea } from './code/near-viewport';
import { tokensOf, useHighlighting } from './code/use-highlighting';
import { visibleText } from './code/visible-text';
import { WindowedRows } from './code/windowed-rows';

const SUMMARIES = {
  binary: { icon: Binary, title: 'This is a binary file' },
  too_large: { icon: FileWarning, title: 'This file is too large to show' },
};

export function FileView({
  file,
  onBack,
}: {
  file: RouterInputs['project']['workspace']['file'];
  onBack(): void;
}) {
  const { downloadUrl } = useSessionFrame();
  const query = useQuery(useTRPC().project.workspace.file.queryOptions(file));
  const [isWrapped, setIsWrapped] = useState(true);
  const { path, threadId } = file;
  // What an agent has deleted meanwhile must not stay on show.
  const content = errorCode(query.error) ? undefined : query.data;

  function body() {
    if (!content && query.error) return <ErrorState error={query.error} onRetry={query.refetch} />;
    if (!content)
      return (
        <div className="p-4">
          <SkeletonRows />
        </div>
      );
    if (content.kind !== 'text')
      return (
        <EmptyState {...SUMMARIES[content.kind]} description="Download it to open it." className="flex-1" />
      );
    if (content.size === 0) return <EmptyState icon={File} title="This file is empty" className="flex-1" />;
    return <Lines path={path} text={content.text} isWrapped={isWrapped} />;
  }

  return (
    <>
      <div className="flex h-11 shrink-0 items-center gap-1.5 border-b px-2 md:pl-4">
        <IconButton label="Back to the files" className="md:hidden" onClick={onBack}>
          <ArrowLeft />
        </IconButton>
        <h2 className="truncate font-medium font-mono text-xs">{visibleText(path)}</h2>
        <CopyButton text={path} label="Copy the path" />
        {content && (
          <>
            <span className="ml-auto whitespace-nowrap px-1 text-muted-foreground text-xs">
              {formatBytes(content.size)}
            </span>
            {content.kind === 'text' && (
              <IconButton
                label="Wrap long lines"
                className="size-7"
                aria-pressed={isWrapped}
                onClick={() => setIsWrapped(!isWrapped)}
              >
                <WrapText />
              </IconButton>
            )}
            <Button size="sm" asChild>
              <a download href={downloadUrl(`threads/${threadId}/file?${new URLSearchParams({ path })}`)}>
                <Download />
                <span className="max-sm:sr-only">Download</span>
              </a>
            </Button>
          </>
        )}
      </div>
      {body()}
    </>
  );
}

function Lines({ path, text, isWrapped }: { path: string; text: string; isWrapped: boolean }) {
  const passages = useMemo(
    () => [
      text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => ({ text: line })),
    ],
    [text],
  );
  useHighlighting(path, passages);
  return (
    <ScrollArea aria-label="The file's content" className={cn('flex-1 py-2', CODE)}>
      <div className={isWrapped ? undefined : 'w-max min-w-full'}>
        <WindowedRows rows={passages[0] ?? []}>
          {(line, index) => (
            <div key={index} className="flex">
              <span className={cn('w-14 shrink-0', LINE_NUMBER)}>{index + 1}</span>
              <span className={cn('px-3', isWrapped ? WRAPPED : 'whitespace-pre')}>
                <CodeText text={line.text} tokens={tokensOf(line)} />
              </span>
            </div>
          )}
        </WindowedRows>
      </div>
    </ScrollArea>
  );
}
