import { budgetShare } from '@/server/protocol/budget';
import { ModelError } from '@/server/protocol/conversation';
import { explain } from '@/server/protocol/refusal';
import { compact, isNearlyFull } from './compaction';
import type { StepContext } from './loaded-session';
import { deliverMail } from './mailbox';
import { requestReply } from './request-reply';

const FAILING_REPEATS = 8;

/** One model round: checks budgets and limits, delivers the mail, and logs the reply or the failure. */
export async function askModel(context: StepContext): Promise<void> {
  const { journal, ports, signal, thread } = context;
  const { id, model } = thread();
  const countMessages = () => thread().mailbox.filter((mail) => mail.from === 'person').length;
  const prepared = countMessages();
  try {
    await ports.workspace.prepare(thread(), signal);
    const { contextWindow, priced } = await ports.models.describe(model);
    const overBudget = sessionBudgetProblem(context, priced) ?? (await ports.teamBudgetProblem(priced));
    // The files are recorded for each message of a person, so one that came meanwhile starts the step again.
    if (signal.aborted || thread().hold || countMessages() > prepared) return;
    if (overBudget)
      return void journal.append(id, { type: 'thread.held', reason: 'budget', detail: overBudget });

    if (!thread().turn?.verdict) {
      const problem = limitProblem(context);
      if (problem) journal.append(id, { type: 'turn.limited', problem });
      else deliverMail(context, id);
    }
    await replyWithinWindow(context, contextWindow ?? 0);
  } catch (error) {
    if (signal.aborted) return;
    journal.append(id, { type: 'turn.failed', ...describeFailure(context, error) });
  }
}

async function replyWithinWindow(context: StepContext, contextWindow: number): Promise<void> {
  if (isNearlyFull(context, contextWindow)) await compact(context, contextWindow);
  try {
    await requestReply(context, contextWindow);
  } catch (error) {
    // The window was unknown, or smaller than it was said to be.
    const overflowed = error instanceof ModelError && error.fault === 'context_overflow';
    if (!overflowed || context.history.messages.length < 2) throw error;
    await compact(context, contextWindow);
    await requestReply(context, contextWindow);
  }
}

function sessionBudgetProblem({ tree }: StepContext, isPriced: boolean): string | undefined {
  const { budget, usage } = tree.state;
  if (budgetShare(budget, usage) >= 1) return "The session's budget is spent. Raise it to go on.";
  if (budget.cost === null || isPriced) return undefined;
  return "The session's budget is in money, and this model's price is unknown. Set its price, or budget in tokens.";
}

function limitProblem({ thread, member, history, ports }: StepContext): string | undefined {
  const rounds = Math.min(ports.limits().roundsPerTurn, member.profile.maxTurns ?? Number.POSITIVE_INFINITY);
  const { turn, mailbox } = thread();
  if (turn && turn.rounds >= rounds) return `The limit of ${rounds} model rounds in one turn was reached.`;
  const { times, failing } = history.repetition;
  const isStuck = failing && times >= FAILING_REPEATS && mailbox.length === 0;
  return isStuck ? `The same call failed in the same way ${times} times in a row.` : undefined;
}

function describeFailure({ ports }: StepContext, error: unknown) {
  if (error instanceof ModelError) return { fault: error.fault, problem: error.message };
  return { fault: 'internal', problem: explain(error, ports.reportError) } as const;
}
