import { createParser, createSerializer, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { RouterInputs } from '@/components/api/trpc';

export type View = RouterInputs['dashboard']['sessions']['view'];

export const VIEW_LABELS: Record<View, string> = {
  waiting: 'Waiting on you',
  answer: 'Needs an answer',
  review: 'To review',
  held: 'Held',
  running: 'Running',
  idle: 'Idle',
  archived: 'Archived',
};

const parseAsDay = createParser({
  parse: (text) => (new Date(text).toJSON()?.slice(0, 10) === text ? text : null),
  serialize: String,
});

const PARAMETERS = {
  q: parseAsString,
  status: parseAsStringLiteral(Object.keys(VIEW_LABELS) as View[]),
  profile: parseAsString,
  project: parseAsString,
  model: parseAsString,
  day: parseAsDay,
  since: parseAsDay,
};

/** The dashboard's URL with these filters. */
export const withFilters = createSerializer(PARAMETERS);

export function useFilters() {
  const [filters, setFilters] = useQueryStates(PARAMETERS);
  return { filters, setFilters, isFiltered: Object.values(filters).some(Boolean) };
}

export type FilterState = ReturnType<typeof useFilters>;
