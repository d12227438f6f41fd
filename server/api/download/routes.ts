import { posix } from 'node:path';
import { Readable } from 'node:stream';
import type { TeamDb } from '@/server/db/team-db';
import { requestPatch, sessionBundle } from '@/server/projects/take-away';
import { openThreadFile } from '@/server/projects/thread-files';
import type { Permission } from '@/server/protocol/permissions';
import type { Services } from '@/server/services';
import { exportSession } from './export';

export interface DownloadRoute {
  /** Under `/api/download/<team>/`. Each `:name` stands for an id. */
  path: string;
  needs: Permission;
  open(request: {
    services: Services;
    db: TeamDb;
    ids: Record<'sessionId' | 'requestId' | 'threadId', string>;
    query: URLSearchParams;
  }): Promise<{ filename: string; content: Readable }>;
}

export const DOWNLOAD_ROUTES: readonly DownloadRoute[] = [
  {
    path: 'sessions/:sessionId/bundle',
    needs: 'read',
    open: async ({ services, db, ids: { sessionId } }) => ({
      filename: `${sessionId}.bundle`,
      content: await sessionBundle(services, db, sessionId),
    }),
  },
  {
    path: 'sessions/:sessionId/changes/:requestId.patch',
    needs: 'read',
    open: async ({ services, db, ids: { sessionId, requestId } }) => ({
      filename: `${requestId}.patch`,
      content: Readable.from(await requestPatch(services, db, sessionId, requestId)),
    }),
  },
  {
    path: 'sessions/:sessionId/threads/:threadId/file',
    needs: 'read',
    async open({ services, db, ids: { sessionId, threadId }, query }) {
      const path = query.get('path') ?? '';
      const { content } = await openThreadFile(services, db, { sessionId, threadId, path });
      return { filename: posix.basename(path), content };
    },
  },
  {
    path: 'sessions/:sessionId/export.json',
    needs: 'read',
    open: async ({ db, ids: { sessionId } }) => ({
      filename: `${sessionId}.json`,
      content: await exportSession(db, sessionId),
    }),
  },
];
