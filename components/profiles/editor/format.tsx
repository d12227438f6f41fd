'use client';

import dynamic from 'next/dynamic';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { SkeletonRows } from '@/components/ui/skeleton';
import { SegmentedControl } from '@/components/ui/tabs';

const FORMATS = [
  { value: 'form', label: 'Form' },
  { value: 'yaml', label: 'YAML' },
] as const;
export type Format = (typeof FORMATS)[number]['value'];

const formatParser = parseAsStringLiteral(['form', 'yaml']).withDefault('form');

export const useFormat = () => useQueryState('format', formatParser);

/** CodeMirror is large, so it loads only when the YAML view is opened. */
export const YamlEditor = dynamic(() => import('./yaml-editor').then((module) => module.YamlEditor), {
  ssr: false,
  loading: () => <SkeletonRows />,
});

interface Props {
  format: Format;
  onChange(format: Format): void;
  /** A note beside the switch. */
  children?: ReactNode;
}

export function FormatSwitch({ format, onChange, children }: Props) {
  return (
    <div className="flex items-center gap-3">
      <SegmentedControl label="Format" options={FORMATS} value={format} onValueChange={onChange} />
      <p className="wrap-anywhere text-muted-foreground text-xs">{children}</p>
    </div>
  );
}
