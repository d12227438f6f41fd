// Every way into the server, read from the routers themselves, behind one shape.
import { io } from 'socket.io-client';
import { z } from 'zod';
import { TEAM_HEADER } from '@/server/protocol/accounts';
import { CLIENT_EVENTS } from '@/server/protocol/socket';
import { DOWNLOAD_ROUTES } from '../download/routes';
import { PREFIXES } from '../rest/dialect';
import { ROUTES } from '../rest/routes';
import { appRouter } from '../trpc/root';

const STATUSES = { invalid: 400, unauthenticated: 401, forbidden: 403, not_found: 404 };

/** The least input that a schema takes, with `valueFor(name)` for each field that it has a value for. */
function sample(schema, valueFor, name = '') {
  const given = valueFor(name);
  if (given !== undefined) return given;
  const [choice] = schema.anyOf ?? schema.oneOf ?? [];
  if (choice) return sample(choice, valueFor, name);
  if (schema.type === 'object') {
    const wanted = Object.entries(schema.properties ?? {}).filter(
      ([key]) => schema.required?.includes(key) || /Id$/.test(key),
    );
    return Object.fromEntries(wanted.map(([key, inner]) => [key, sample(inner, valueFor, key)]));
  }
  if (schema.type === 'array') return [sample(schema.items, valueFor, name.replace(/s$/, ''))];
  return schema.const ?? schema.enum?.[0] ?? { string: 'text', boolean: false }[schema.type] ?? 1;
}

const inputFor = (schemas, valueFor) =>
  Object.assign(
    {},
    ...schemas.map((schema) =>
      sample(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), valueFor),
    ),
  );
const fill = (path, valueFor) => path.replace(/:(\w+)/g, (_, name) => valueFor(name) ?? 'text');

async function outcomeOf(response) {
  // A stream that has opened would never end.
  const isStream = response.headers.get('content-type')?.includes('event-stream');
  if (isStream) await response.body.cancel();
  return { status: response.status, text: isStream ? '' : await response.text() };
}

const procedures = Object.entries(appRouter._def.procedures).map(([name, { _def }]) => ({
  name: `tRPC ${name}`,
  needs: _def.meta?.needs,
  changes: _def.type === 'mutation',
  send: (url, { cookie = '', teamId }, valueFor) =>
    fetch(`${url}/api/trpc/${name}`, {
      method: 'POST',
      headers: { cookie, [TEAM_HEADER]: teamId, 'content-type': 'application/json' },
      body: JSON.stringify(inputFor(_def.inputs, valueFor)),
    }).then(outcomeOf),
}));

const restRoutes = Object.entries(PREFIXES).flatMap(([dialect, prefix]) =>
  ROUTES.filter((route) => (route.dialect ?? dialect) === dialect).map(({ method, path, allow }) => ({
    name: `REST ${method} ${prefix}${path}`,
    needs: allow,
    changes: method !== 'GET',
    // A key belongs to one team, so it has no way to name another.
    isTeamless: true,
    send: (url, { key = '' }, valueFor) =>
      fetch(url + prefix + fill(path, valueFor), {
        method,
        headers: { 'x-api-key': key },
        body: method === 'POST' ? JSON.stringify(valueFor('body') ?? {}) : undefined,
      }).then(outcomeOf),
  })),
);

const downloads = DOWNLOAD_ROUTES.map(({ path, needs }) => ({
  name: `download ${path}`,
  needs,
  send: (url, { cookie = '', teamId }, valueFor) =>
    fetch(`${url}/api/download/${teamId}/${fill(path, valueFor)}?path=${valueFor('path')}`, {
      headers: { cookie },
    }).then(outcomeOf),
}));

const socketEvents = Object.entries(CLIENT_EVENTS).map(([name, { needs, input }]) => ({
  name: `socket ${name}`,
  needs,
  async send(url, { cookie = '', teamId }, valueFor) {
    const socket = io(url, { transports: ['websocket'], extraHeaders: { cookie }, forceNew: true });
    const receipt = await socket.emitWithAck(
      name,
      inputFor([input], (field) => (field === 'teamId' ? teamId : valueFor(field))),
    );
    socket.close();
    return { status: receipt.ok ? 200 : STATUSES[receipt.code], text: JSON.stringify(receipt) };
  },
}));

export const ENDPOINTS = [...procedures, ...restRoutes, ...downloads, ...socketEvents];
