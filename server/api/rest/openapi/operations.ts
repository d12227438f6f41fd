import type { z } from 'zod';
import { createAgentSchema, updateAgentSchema } from '../agents/fields';
import { importSchema, versionQuery, versionsQuery } from '../agents/routes';
import { createEnvironmentSchema, updateEnvironmentSchema } from '../environments';
import { eventsQuery } from '../events/list';
import { sendSchema } from '../events/routes';
import { streamQuery } from '../events/stream';
import { filesQuery, uploadSchema } from '../files';
import { resourceQuery, wholeListQuery } from '../paging';
import { exportQuery } from '../profile-export';
import { projectSchema, reviewSchema } from '../projects';
import { createSessionSchema } from '../sessions/create';
import { sessionsQuery } from '../sessions/list';
import { fileResourceSchema } from '../sessions/resources';
import { updateSessionSchema } from '../sessions/routes';
import { threadsQuery } from '../sessions/threads';
import { linkSchema, teamSchema } from '../teams';
import { createVaultSchema, updateVaultSchema } from '../vaults';
import { createCredentialSchema, updateCredentialSchema } from '../vaults-credentials';
import { deliveriesQuery, webhookSchema } from '../webhooks';

export interface Operation {
  summary: string;
  /** The schemas that the route parses with.  */
  query?: z.ZodType;
  body?: z.ZodType;
  /** Media types, where they are not JSON. */
  takes?: string;
  gives?: string;
}

const STREAM = { query: streamQuery, gives: 'text/event-stream' };
const BYTES = { gives: 'application/octet-stream' };
const SESSION = '/sessions/:sessionId';
const THREAD = `${SESSION}/threads/:threadId`;
const CREDENTIALS = '/vaults/:vaultId/credentials';

/** By topic, then by the method and path of a route. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  Agents: {
    'POST /agents': { summary: 'Create an agent', body: createAgentSchema },
    'GET /agents': { summary: 'List agents', query: resourceQuery },
    'GET /agents/:agentId': { summary: 'Get an agent', query: versionQuery },
    'POST /agents/:agentId': { summary: 'Update an agent', body: updateAgentSchema },
    'POST /agents/:agentId/archive': { summary: 'Archive an agent' },
    'GET /agents/:agentId/versions': { summary: "List an agent's versions", query: versionsQuery },
    'POST /agents/import': { summary: 'Import profile files', body: importSchema },
    'GET /profiles/export': {
      summary: 'Export the profiles in ids[], or all global ones, as files',
      query: exportQuery,
    },
  },
  Environments: {
    'POST /environments': { summary: 'Create an environment', body: createEnvironmentSchema },
    'GET /environments': { summary: 'List environments', query: resourceQuery },
    'GET /environments/:environmentId': { summary: 'Get an environment' },
    'POST /environments/:environmentId': {
      summary: 'Update an environment',
      body: updateEnvironmentSchema,
    },
    'POST /environments/:environmentId/archive': { summary: 'Archive an environment' },
    'DELETE /environments/:environmentId': { summary: 'Delete an environment' },
  },
  Sessions: {
    'POST /sessions': { summary: 'Create a session', body: createSessionSchema },
    'GET /sessions': { summary: 'List sessions', query: sessionsQuery },
    [`GET ${SESSION}`]: { summary: 'Get a session' },
    [`POST ${SESSION}`]: { summary: 'Update a session', body: updateSessionSchema },
    [`POST ${SESSION}/archive`]: { summary: 'Archive a session' },
    [`POST ${SESSION}/cancel`]: { summary: 'Interrupt every thread' },
    [`DELETE ${SESSION}`]: { summary: 'Delete a session' },
    [`POST ${SESSION}/share_links`]: { summary: 'Create a shared link', body: linkSchema },
    [`DELETE ${SESSION}/share_links/:linkId`]: { summary: 'Revoke a shared link' },
  },
  Events: {
    [`POST ${SESSION}/events`]: { summary: 'Send messages, answers and interrupts', body: sendSchema },
    [`GET ${SESSION}/events`]: { summary: "List a session's events", query: eventsQuery },
    [`GET ${SESSION}/events/stream`]: { summary: "Stream a session's events", ...STREAM },
  },
  Threads: {
    [`GET ${SESSION}/threads`]: { summary: 'List threads', query: threadsQuery },
    [`GET ${THREAD}`]: { summary: 'Get a thread' },
    [`GET ${THREAD}/events`]: { summary: "List a thread's events", query: eventsQuery },
    [`GET ${THREAD}/stream`]: { summary: "Stream a thread's events", ...STREAM },
    [`POST ${THREAD}/archive`]: { summary: 'Archive a child thread' },
  },
  Files: {
    'POST /files': { summary: 'Upload a file', body: uploadSchema, takes: 'multipart/form-data' },
    'GET /files': { summary: 'List files', query: filesQuery },
    'GET /files/:fileId': { summary: "Get a file's metadata" },
    'GET /files/:fileId/content': { summary: 'Download a file', ...BYTES },
    'DELETE /files/:fileId': { summary: 'Delete a file' },
    [`POST ${SESSION}/resources`]: { summary: 'Mount a file in a session', body: fileResourceSchema },
    [`GET ${SESSION}/resources`]: { summary: "List a session's resources", query: wholeListQuery },
    [`GET ${SESSION}/resources/:resourceId`]: { summary: 'Get a resource' },
    [`DELETE ${SESSION}/resources/:resourceId`]: { summary: 'Remove a mounted file' },
  },
  Vaults: {
    'POST /vaults': { summary: 'Create a vault', body: createVaultSchema },
    'GET /vaults': { summary: 'List vaults', query: resourceQuery },
    'GET /vaults/:vaultId': { summary: 'Get a vault' },
    'POST /vaults/:vaultId': { summary: 'Update a vault', body: updateVaultSchema },
    'POST /vaults/:vaultId/archive': { summary: 'Archive a vault' },
    'DELETE /vaults/:vaultId': { summary: 'Delete a vault' },
    [`POST ${CREDENTIALS}`]: { summary: 'Create a credential', body: createCredentialSchema },
    [`GET ${CREDENTIALS}`]: { summary: 'List credentials', query: resourceQuery },
    [`GET ${CREDENTIALS}/:credentialId`]: { summary: 'Get a credential' },
    [`POST ${CREDENTIALS}/:credentialId`]: { summary: 'Update a credential', body: updateCredentialSchema },
    [`POST ${CREDENTIALS}/:credentialId/archive`]: { summary: 'Archive a credential' },
    [`POST ${CREDENTIALS}/:credentialId/mcp_oauth_validate`]: { summary: 'Not supported: answers 400' },
    [`DELETE ${CREDENTIALS}/:credentialId`]: { summary: 'Delete a credential' },
  },
  Webhooks: {
    'POST /webhooks': { summary: 'Create a webhook, and get its secret', body: webhookSchema },
    'GET /webhooks': { summary: 'List webhooks', query: wholeListQuery },
    'GET /webhooks/:webhookId': { summary: 'Get a webhook' },
    'GET /webhooks/:webhookId/deliveries': { summary: 'List recent deliveries', query: deliveriesQuery },
    'DELETE /webhooks/:webhookId': { summary: 'Delete a webhook' },
  },
  Projects: {
    'POST /projects': { summary: 'Create a project', body: projectSchema },
    'GET /projects': { summary: 'List projects', query: resourceQuery },
    'GET /projects/:projectId': { summary: 'Get a project' },
    [`GET ${SESSION}/change_requests`]: { summary: 'List change requests', query: wholeListQuery },
    [`POST ${SESSION}/change_requests/:requestId/merge`]: { summary: 'Merge a request', body: reviewSchema },
    [`POST ${SESSION}/change_requests/:requestId/close`]: { summary: 'Close a request', body: reviewSchema },
    [`GET ${SESSION}/bundle`]: { summary: "Download a git bundle of the session's branch", ...BYTES },
  },
  Teams: {
    'POST /teams': { summary: 'Create a team, and get its key', body: teamSchema },
  },
};
