import { expect, test } from 'vitest';
import { EMPTY_SNAPSHOT, SessionTree } from '@/server/protocol/session-tree';
import { mergeVerdict } from './merge-verdict';

const OPEN = {
  threadId: 'lead',
  targetThreadId: null,
  targetBranch: 'main',
  branch: 'work',
  head: 'new',
  state: 'open',
};
const tree = new SessionTree({ ...EMPTY_SNAPSHOT, threads: [{ id: 'lead', folder: { ownerId: 'lead' } }] });
const checked = (status, head = 'new') => ({ check: { status, head } });

test.each([
  ['an open request', {}, undefined, true, false],
  ['one that someone is merging', { queued: { action: 'merge' } }, undefined, false, false],
  ['one with newer commits', { head: 'newer', state: 'blocked' }, 'new commits', false, false],
  ['a conflict', { state: 'conflicted', conflicts: ['a.txt'] }, 'a.txt', false, false],
  ['a stopped agent', { state: 'blocked' }, 'was stopped', false, true],
  ['a failed check', checked('failed'), 'check failed', true, false],
  ['a check that failed on an earlier commit', checked('failed', 'old'), undefined, true, false],
  ['a check that could not run', checked('could_not_run'), 'could not run', true, true],
  ['a merge that went wrong', { problem: 'main kept changing' }, 'kept changing', true, false],
])('the verdict on %s', (_, changes, reason, mayTry, mayOverride) => {
  expect(mergeVerdict(tree, { ...OPEN, ...changes }, 'new')).toEqual({
    reason: reason && expect.stringContaining(reason),
    mayTry,
    mayOverride,
  });
});
