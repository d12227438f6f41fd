import { LIMITS } from '@/server/protocol/limits';
import { AgentFault } from './agent-pipes';

export type Activity = 'thinking' | 'running_tool' | 'waiting_for_person';

/** Fails an agent that stays silent for longer than what it is doing explains. */
export class Watchdog {
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    private readonly silenceSeconds: number,
    private readonly activity: () => Activity,
    private readonly fail: (fault: AgentFault) => void,
  ) {
    this.restart();
  }

  restart(): void {
    clearTimeout(this.#timer);
    if (this.#isStopped) return;
    const toolSeconds = this.activity() === 'running_tool' ? LIMITS.bashLongestMs / 1000 : 0;
    const seconds = Math.max(this.silenceSeconds, toolSeconds);
    this.#timer = setTimeout(() => {
      if (this.activity() !== 'waiting_for_person')
        this.fail(new AgentFault(`said nothing for ${seconds} s, so it was stopped.`));
    }, seconds * 1000);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }
}
