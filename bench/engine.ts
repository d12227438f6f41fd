import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { startPostgres } from '@/scripts/postgres';
import { packagePath } from '@/server/package-root';
import type { Contender } from './contender';
import { startDeputree } from './deputree';
import { startFloor } from './floor';
import { median, millisecondsOf, printTable } from './measure';
import { ANSWER, FAN_OUT_CALLS } from './workload';

const WARM_UP_RUNS = 3;
const RUNS = 5;
const AT_ONCE = 10;

type Task = Parameters<Contender['prepare']>[0];

/** The fan-out and long workloads, on each contender in turn. */
export async function benchEngine(folder: string): Promise<void> {
  const model = fork(packagePath('bench/model-process.ts'));
  const [modelUrl] = await once(model, 'message');
  const countCalls = async (): Promise<number> =>
    (await Promise.all([once(model, 'message'), model.send('count')]))[0][0];
  const postgres = await startPostgres();
  const contenders: Contender[] = [];

  async function measure(contender: Contender, task: Task, sessions = 1) {
    const runs = await Promise.all(Array.from({ length: sessions }, () => contender.prepare(task)));
    const bytesBefore = (await contender.storedBytes?.()) ?? 0;
    await countCalls();
    let answers: string[] = [];
    const ms = await millisecondsOf(async () => {
      answers = await Promise.all(runs.map((run) => run()));
    });
    const calls = sessions * ('reads' in task ? task.reads + 1 : FAN_OUT_CALLS);
    const made = await countCalls();
    if (made !== calls || answers.some((answer) => answer !== ANSWER)) {
      throw new Error(
        `${contender.name} made ${made} of ${calls} calls, and answered: ${answers.join(' | ')}`,
      );
    }
    return { ms, calls, bytes: ((await contender.storedBytes?.()) ?? 0) - bytesBefore };
  }

  async function measureAll(contender: Contender) {
    const one = await measure(contender, { fanOut: true });
    const many = await measure(contender, { fanOut: true }, AT_ONCE);
    const short = await measure(contender, { reads: 20 });
    const long = await measure(contender, { reads: 200 });
    const rate = (many.calls * 1000) / many.ms;
    return {
      contender,
      one: one.ms,
      rate,
      step: long.ms / long.calls,
      shortBytes: short.bytes,
      longBytes: long.bytes,
    };
  }

  try {
    contenders.push(await startFloor(modelUrl, folder));
    contenders.push(await startDeputree(modelUrl, join(folder, 'sqlite')));
    contenders.push(await startDeputree(modelUrl, join(folder, 'postgres'), postgres.url));
    const results: Awaited<ReturnType<typeof measureAll>>[] = [];
    for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
      for (const contender of contenders) {
        const result = await measureAll(contender);
        if (run >= 0) results.push(result);
      }
    }

    const figure = (of: Contender | undefined, name: 'one' | 'rate' | 'step' | 'shortBytes' | 'longBytes') =>
      median(results.filter(({ contender }) => contender === of).map((result) => result[name]));
    const rows = contenders.map(async (contender) => [
      contender.name,
      figure(contender, 'one').toFixed(0),
      figure(contender, 'rate').toFixed(0),
      (figure(contender, 'rate') / figure(contenders[0], 'rate')).toFixed(2),
      figure(contender, 'step').toFixed(1),
      contender.storedBytes
        ? (['shortBytes', 'longBytes'] as const)
            .map((name) => (figure(contender, name) / 1000).toFixed(0))
            .join(' / ')
        : '',
      (await contender.peakMegabytes?.())?.toFixed(0) ?? '',
    ]);
    printTable(
      [
        '',
        'Fan-out ×1, ms',
        `×${AT_ONCE}, calls/s`,
        'Share of the floor',
        'Long 200, ms/step',
        'Stored after 20 / 200, kB',
        'Peak MB',
      ],
      await Promise.all(rows),
    );
  } finally {
    for (const contender of contenders) await contender.close();
    await postgres.stop();
    model.disconnect();
  }
}
