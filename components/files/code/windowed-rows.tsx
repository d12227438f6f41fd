'use client';

import type { ReactNode } from 'react';
import { NearViewport } from './near-viewport';

/** The height of a line of code. */
export const LINE_PIXELS = 20;
const BLOCK_ROWS = 60;

/** Rows of code, of which only the blocks near the viewport are in the page. */
export function WindowedRows<Row>({
  rows,
  children,
}: {
  rows: Row[];
  children(row: Row, index: number): ReactNode;
}) {
  if (rows.length <= BLOCK_ROWS) return rows.map(children);
  const starts = Array.from(
    { length: Math.ceil(rows.length / BLOCK_ROWS) },
    (_, block) => block * BLOCK_ROWS,
  );
  return starts.map((start) => (
    <NearViewport key={start} estimate={Math.min(BLOCK_ROWS, rows.length - start) * LINE_PIXELS}>
      {() => rows.slice(start, start + BLOCK_ROWS).map((row, offset) => children(row, start + offset))}
    </NearViewport>
  ));
}
