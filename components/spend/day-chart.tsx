'use client';

import Link from 'next/link';
import { useMemo } from 'react';
import { Bar, BarChart, type BarShapeProps, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { formatCacheHits, formatDay, MEASURES, type Measure, type Slice } from './measures';

const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted-foreground)', fontSize: 11 } };
const WIDEST_BAR = 40;
const LOWEST_BAR = 2;

export default function DayChart({ days, measure }: { days: Slice[]; measure: Measure }) {
  const data = useMemo(
    () => days.map((day) => ({ ...day, amount: measure.amount(day.usage) })),
    [days, measure],
  );
  return (
    // Each bar is a link, which serves keyboards and screen readers better than the library's own layer.
    <BarChart
      responsive
      accessibilityLayer={false}
      data={data}
      barCategoryGap={0}
      margin={{ top: 12, right: 12, bottom: 0, left: 0 }}
      className="size-full [&_:focus:not(a)]:outline-none"
    >
      <CartesianGrid vertical={false} stroke="var(--border)" />
      <XAxis {...AXIS} dataKey="key" minTickGap={28} tickFormatter={(day) => formatDay(day, 'short')} />
      <YAxis {...AXIS} width={56} allowDecimals={measure !== MEASURES.tokens} tickFormatter={measure.tick} />
      <Tooltip
        cursor={{ fill: 'var(--muted)', stroke: 'none' }}
        isAnimationActive={false}
        content={({ label }) => <DayFacts day={days.find(({ key }) => key === label)} />}
      />
      <Bar
        dataKey="amount"
        isAnimationActive={false}
        shape={(bar: BarShapeProps) => <DayBar bar={bar} measure={measure} />}
      />
    </BarChart>
  );
}

function DayBar({ bar, measure }: { bar: BarShapeProps; measure: Measure }) {
  const { key, usage, href }: Slice = bar.payload;
  if (MEASURES.tokens.amount(usage) === 0) return <g />;
  const width = Math.min(bar.width * 0.72, WIDEST_BAR);
  const x = bar.x + (bar.width - width) / 2;
  const floor = bar.y + bar.height;
  const height = Math.max(bar.height, LOWEST_BAR);
  const cached = (height * measure.cached(usage)) / (measure.amount(usage) || 1);
  return (
    <Link href={href} prefetch={false} aria-label={`${formatDay(key, 'long')}: ${measure.describe(usage)}`}>
      <rect x={bar.x} y={0} width={bar.width} height={floor} fill="transparent" />
      <rect x={x} y={floor - height} width={width} height={height - cached} className="fill-primary" />
      <rect x={x} y={floor - cached} width={width} height={cached} className="fill-primary/40" />
    </Link>
  );
}

function DayFacts({ day }: { day?: Slice }) {
  if (!day) return null;
  const facts = {
    Tokens: MEASURES.tokens.tick(MEASURES.tokens.amount(day.usage)),
    Cost: MEASURES.cost.describe(day.usage),
    'Cache hits': formatCacheHits(day.usage),
  };
  return (
    <div className="w-40 space-y-0.5 rounded-lg border bg-popover px-3 py-2 text-xs shadow-overlay">
      <p className="pb-0.5 font-medium">{formatDay(day.key, 'long')}</p>
      {Object.entries(facts).map(([label, value]) => (
        <p key={label} className="flex justify-between tabular-nums">
          <span className="text-muted-foreground">{label}</span>
          {value}
        </p>
      ))}
    </div>
  );
}
