import { formatTokens } from '@/components/ui/format';
import type { ProviderModel } from '@/server/protocol/model-settings';

export const FIGURES = [
  { name: 'contextWindow', label: 'Context window', unit: 'tokens' },
  { name: 'input', label: 'Input price', unit: 'dollars' },
  { name: 'output', label: 'Output price', unit: 'dollars' },
  { name: 'maxOutputTokens', label: 'Longest output', unit: 'tokens' },
  { name: 'cacheRead', label: 'Cache read price', unit: 'dollars' },
  { name: 'cacheWrite', label: 'Cache write price', unit: 'dollars' },
] as const;

type Figure = (typeof FIGURES)[number]['name'];

/** A model as typed. An empty figure is unknown, which is not the same as zero. */
export type ModelFields = { id: string } & Partial<Record<Figure, string>>;

// A comma in a price could be a decimal point or a separator of thousands, so it is refused.
const UNITS = {
  tokens: { shape: /^[1-9](\d*|\d{0,2}(,\d{3})+)$/, advice: 'a whole number, such as 128000' },
  dollars: { shape: /^\$?(\d+\.?\d*|\.\d+)$/, advice: 'a number with a decimal point, such as 0.25' },
};

export function toFields({ id, prices, ...limits }: ProviderModel): ModelFields {
  const figures = Object.entries({ ...limits, ...prices }).filter(([, value]) => value !== undefined);
  const inFull = (value: number) =>
    value.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 });
  return { id, ...Object.fromEntries(figures.map(([name, value]) => [name, inFull(value)])) };
}

export function fromFields(fields: ModelFields): { model: ProviderModel } | { problem: string } {
  const figures: Partial<Record<Figure, number>> = {};
  for (const { name, label, unit } of FIGURES) {
    const text = fields[name]?.trim();
    if (!text) continue;
    if (!UNITS[unit].shape.test(text)) return { problem: `${label} must be ${UNITS[unit].advice}.` };
    figures[name] = Number(text.replace(/[$,]/g, ''));
  }
  const { contextWindow, maxOutputTokens, ...prices } = figures;
  const model = { id: fields.id, contextWindow, maxOutputTokens };
  if (Object.keys(prices).length === 0) return { model };
  const { input, output } = prices;
  if (input === undefined || output === undefined) {
    return { problem: 'Give both an input and an output price, or no price at all.' };
  }
  return { model: { ...model, prices: { ...prices, input, output } } };
}

/** What the provider lists replaces what was typed; what it does not list stays. */
export function withListedFigures(models: ModelFields[], listed: ProviderModel[]): ModelFields[] {
  const byId = new Map(listed.map((model) => [model.id, model]));
  return models.map((fields) => ({ ...fields, ...toFields(byId.get(fields.id) ?? { id: fields.id }) }));
}

const price = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 6 });

export function describeModel({ contextWindow, prices }: ProviderModel): string {
  const window = contextWindow ? `${formatTokens(contextWindow)} window` : 'Window unknown';
  const cost = prices
    ? `${price.format(prices.input)} in, ${price.format(prices.output)} out`
    : 'price unknown';
  return `${window} · ${cost}`;
}
