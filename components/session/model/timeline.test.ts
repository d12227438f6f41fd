import { expect, test } from 'vitest';
import { newLog } from './testing/log';
import { layOutLane, panRange, ticks, zoomRange } from './timeline-layout';

const WHOLE = { from: 0, to: 10_000 };

test('joins the stored past and live events into turns and marks, each once', async () => {
  const log = newLog();
  log.queue('Go');
  log.add({ type: 'turn.started' });
  log.add({ type: 'call.finished', status: 'error', output: { text: '' } });
  const { store, sync } = log.open();
  const loading = store.timeline.load();
  log.add({ type: 'turn.ended', ending: {} });
  log.add({ type: 'turn.started' });
  sync();
  await loading;
  expect(store.timeline.lanes.get('root')).toEqual({
    spans: [
      { seq: 3, from: 3000, to: 5000 },
      { seq: 6, from: 6000 },
    ],
    marks: [
      { seq: 2, at: 2000, kind: 'message', label: 'Message' },
      { seq: 4, at: 4000, kind: 'failure', label: 'Failed tool call' },
    ],
  });
});

test('clips turns to the range, and runs an open one up to now', () => {
  const spans = [
    { seq: 1, from: 0, to: 500 },
    { seq: 2, from: 600, to: 1250 },
    { seq: 3, from: 1500 },
  ];
  expect(layOutLane({ spans, marks: [] }, { from: 1000, to: 2000 }, 1750, 10).spans).toEqual([
    { seq: 2, left: 0, right: 0.25, isOpen: false },
    { seq: 3, left: 0.5, right: 0.75, isOpen: true },
  ]);
});

test('thins crowded marks, and never hides a failure behind a success', () => {
  const marks = Array.from({ length: 10_000 }, (_, at) => ({
    seq: at,
    at,
    kind: at === 4321 ? 'failure' : 'tool',
  }));
  const shown = layOutLane({ spans: [], marks }, WHOLE, 0, 20).marks;
  expect(shown).toHaveLength(20);
  expect(shown.filter(({ kind }) => kind === 'failure').map(({ seq }) => seq)).toEqual([4321]);
});

test('zooms around a point, and stays inside the session', () => {
  const zoomed = zoomRange(WHOLE, WHOLE, 0.5, 0.2);
  expect(zoomed).toEqual({ from: 1000, to: 6000 });
  expect(panRange(zoomed, WHOLE, 2)).toEqual({ from: 5000, to: 10_000 });
  expect(zoomRange(zoomed, WHOLE, 4, 0.5)).toBe(WHOLE);
});

test('ticks fall on round times since the start, at any scale', () => {
  expect(ticks({ from: 1500, to: 9000 }, 0, 4).map(({ offset }) => offset)).toEqual([2000, 4000, 6000, 8000]);
  expect(ticks({ from: 0, to: 400 * 86_400_000 }, 0, 4)).toHaveLength(5);
});
