// `tsc` checks this file: what the routes answer with is what the SDK's methods promise their callers.
import type Anthropic from '@anthropic-ai/sdk';
import type { PageCursorResponse } from '@anthropic-ai/sdk/core/pagination';
import { expectTypeOf } from 'vitest';
import type { sessionEventsSince } from '@/server/webhooks/events';
import type { showAgent } from './agents/show';
import type { listEvents } from './events/list';
import type { showFile } from './files';
import type { listSessions } from './sessions/list';
import type { showMountedFile } from './sessions/resources';
import type { showSession } from './sessions/show';
import type { showThread } from './sessions/threads';

type Beta = Anthropic['beta'];
type Sessions = Beta['sessions'];
type Method = (...parameters: never[]) => unknown;
type Answer<Of extends Method> = Awaited<ReturnType<Of>>;
type Page<Of extends Method> = Answer<Of> extends { data: (infer Item)[] } ? PageCursorResponse<Item> : never;

expectTypeOf<Answer<typeof showAgent>>().toExtend<Answer<Beta['agents']['create']>>();
expectTypeOf<Answer<typeof showSession>>().toExtend<Answer<Sessions['create']>>();
expectTypeOf<Answer<typeof listSessions>>().toExtend<Page<Sessions['list']>>();
expectTypeOf<Answer<typeof listEvents>>().toExtend<Page<Sessions['events']['list']>>();
expectTypeOf<Answer<typeof showThread>>().toExtend<Answer<Sessions['threads']['retrieve']>>();
expectTypeOf<Answer<typeof showMountedFile>>().toExtend<Answer<Sessions['resources']['add']>>();
expectTypeOf<Answer<typeof showFile>>().toExtend<Answer<Beta['files']['upload']>>();
expectTypeOf<Answer<typeof sessionEventsSince>>().toExtend<Answer<Beta['webhooks']['unwrap']>[]>();
