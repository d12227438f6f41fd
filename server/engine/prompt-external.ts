import { ExternalTranscript } from './external-transcript';
import type { StepContext } from './loaded-session';

/**
 * An external agent's whole turn, as one step. The first `known` messages of the history are from earlier
 * turns, and the rest have just been delivered.
 */
export async function promptExternal(context: StepContext, known: number, mostCalls: number): Promise<void> {
  const { journal, ports, history, crew, member } = context;
  const request = { earlier: history.messages.slice(0, known), news: history.messages.slice(known) };
  const transcript = new ExternalTranscript(context, mostCalls);
  try {
    await journal.commit();
    const stop = await ports.promptExternal({ thread: context.thread(), crew, member }, request, transcript);
    context.signal.throwIfAborted();
    transcript.end(stop);
  } catch (error) {
    transcript.breakOff();
    throw error;
  }
}
