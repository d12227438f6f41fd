'use client';

import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, Download } from 'lucide-react';
import { useMemo, useState } from 'react';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { Form } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { saveFile } from '@/components/ui/save-file';
import { CodeBox } from '../call-input';
import { findFrom, partStarts } from '../model/text-parts';
import { reveal } from '../reveal';

/** A text of any size, a part at a time: browsers cannot make a box as tall as millions of lines. */
export function TextViewer({ text, fileName }: { text: string; fileName: string }) {
  const starts = useMemo(() => partStarts(text), [text]);
  const [part, setPart] = useState(0);
  const [match, setMatch] = useState<{ needle: string; at: number }>();
  const from = starts[part] ?? 0;
  const to = starts[part + 1] ?? text.length;
  const last = starts.length - 1;

  function find(needle: string) {
    const at = findFrom(text, needle, match?.needle === needle ? match.at + 1 : from);
    setMatch({ needle, at });
    if (at !== -1) setPart(starts.findLastIndex((start) => start <= at));
  }

  const download = () => saveFile(new File([text], fileName, { type: 'text/plain' }));

  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-1">
        <Form className="mr-auto flex-row items-center gap-2" onSubmit={(field) => find(field('needle'))}>
          <Input
            name="needle"
            aria-label="Find"
            placeholder="Find (Enter for the next)"
            required
            autoComplete="off"
            className="w-56"
          />
          <span role="status" className="whitespace-nowrap text-muted-foreground">
            {match?.at === -1 && 'No match'}
          </span>
        </Form>
        {last > 0 && (
          <>
            <IconButton label="First part" disabled={part === 0} onClick={() => setPart(0)}>
              <ChevronFirst />
            </IconButton>
            <IconButton label="Previous part" disabled={part === 0} onClick={() => setPart(part - 1)}>
              <ChevronLeft />
            </IconButton>
            <span className="px-1 text-muted-foreground tabular-nums">
              Part {part + 1} of {last + 1}
            </span>
            <IconButton label="Next part" disabled={part === last} onClick={() => setPart(part + 1)}>
              <ChevronRight />
            </IconButton>
            <IconButton label="Last part" disabled={part === last} onClick={() => setPart(last)}>
              <ChevronLast />
            </IconButton>
          </>
        )}
        <CopyButton text={text} label="Copy all" size="md" />
        <IconButton label="Download" onClick={download}>
          <Download />
        </IconButton>
      </div>
      <CodeBox key={part} className="h-[56dvh] max-h-none rounded-lg border bg-sidebar">
        {match && match.at >= from && match.at < to ? (
          <>
            {text.slice(from, match.at)}
            <mark key={match.at} ref={reveal} className="scroll-my-24">
              {match.needle}
            </mark>
            {text.slice(match.at + match.needle.length, to)}
          </>
        ) : (
          text.slice(from, to)
        )}
      </CodeBox>
    </div>
  );
}
