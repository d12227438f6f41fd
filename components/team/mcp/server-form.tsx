'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { type RouterOutputs, useTRPC, useTRPCClient } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { DialogClose, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Input, Select, Textarea } from '@/components/ui/input';
import { Checkbox } from '@/components/ui/toggle';
import type { McpDraft, McpEndpoint } from '@/server/protocol/mcp';
import { linesOf, readSecrets } from './secret-lines';

export type StoredServer = RouterOutputs['mcp']['list'][number];

const PLAIN = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false };
const SECRET_HINT = 'One to a line. Stored encrypted, and never shown again.';

export function ServerForm({ stored, onSaved }: { stored?: StoredServer; onSaved(): void }) {
  const client = useTRPCClient();
  const { isOperator } = useTeam().user;
  const [kind, setKind] = useState<McpEndpoint['kind']>(stored?.kind ?? 'http');
  const [keepsSecrets, setKeepsSecrets] = useState(stored?.hasSecrets ?? false);

  function draftOf(text: (name: string) => string): McpDraft {
    const secrets = keepsSecrets ? undefined : readSecrets(text('secrets'), kind === 'http' ? ':' : '=');
    const common = { name: stored?.name ?? text('name').trim(), isNew: !stored, secrets };
    if (kind === 'stdio')
      return { ...common, kind, command: text('command'), folders: linesOf(text('folders')) };
    const token = text('token')
      .trim()
      .replace(/^Bearer +/i, '');
    const headers = token ? { ...secrets, Authorization: `Bearer ${token}` } : secrets;
    return { ...common, kind, url: text('url'), secrets: headers };
  }

  const save = useMutation({
    meta: { inlineError: true },
    ...useRefresh(useTRPC().mcp.pathFilter()),
    mutationFn: async (text: (name: string) => string) => client.mcp.save.mutate(draftOf(text)),
  });

  return (
    <Form onSubmit={(text) => save.mutate(text, { onSuccess: onSaved })}>
      {!stored && (
        <Field label="Name" hint="Small letters, digits and dashes. Its tools are called mcp__name__tool.">
          <Input name="name" required maxLength={24} placeholder="tracker" {...PLAIN} />
        </Field>
      )}
      {!stored && isOperator && (
        <Field label="Kind">
          <Select
            value={kind}
            onChange={({ target }) => setKind(target.value === 'stdio' ? 'stdio' : 'http')}
          >
            <option value="http">A URL (streamable HTTP)</option>
            <option value="stdio">A command in the sandbox (stdio)</option>
          </Select>
        </Field>
      )}
      {kind === 'stdio' ? (
        <CommandFields stored={stored?.kind === 'stdio' ? stored : undefined} />
      ) : (
        <Field label="URL">
          <Input
            name="url"
            type="url"
            required
            placeholder="https://tracker.example.com/mcp"
            defaultValue={stored?.kind === 'http' ? stored.url : ''}
          />
        </Field>
      )}
      {stored?.hasSecrets && (
        <Checkbox
          label="Keep the stored secrets"
          hint="Clear this to replace or remove them."
          checked={keepsSecrets}
          onCheckedChange={setKeepsSecrets}
        />
      )}
      {!keepsSecrets && <SecretFields key={kind} kind={kind} />}
      <FormError error={save.error} />
      <DialogFooter>
        <DialogClose />
        <Button type="submit" variant="primary" loading={save.isPending || save.isSuccess}>
          Save
        </Button>
      </DialogFooter>
    </Form>
  );
}

function CommandFields({ stored }: { stored?: { command: string; folders: string[] } }) {
  return (
    <>
      <Field
        label="Command"
        hint="Install the server first: it starts with no network. The agent's files are in /workspace."
      >
        <Input
          name="command"
          required
          className="font-mono"
          placeholder="node /opt/tracker-mcp/index.js"
          defaultValue={stored?.command}
          {...PLAIN}
        />
      </Field>
      <Field label="Folders that it may read" hint="One to a line, such as the one that it is installed in.">
        <Textarea
          name="folders"
          className="min-h-14 font-mono"
          placeholder="/opt/tracker-mcp"
          defaultValue={stored?.folders.join('\n')}
          {...PLAIN}
        />
      </Field>
    </>
  );
}

function SecretFields({ kind }: Pick<McpEndpoint, 'kind'>) {
  const [label, placeholder] =
    kind === 'http' ? ['Other headers', 'X-Api-Key: …'] : ['Secret variables', 'API_KEY=…'];
  return (
    <>
      {kind === 'http' && (
        <Field label="Bearer token" hint="Stored encrypted, and never shown again.">
          <Input name="token" type="password" autoComplete="new-password" placeholder="Optional" />
        </Field>
      )}
      <Field label={label} hint={SECRET_HINT}>
        <Textarea name="secrets" className="min-h-14 font-mono" placeholder={placeholder} {...PLAIN} />
      </Field>
    </>
  );
}
