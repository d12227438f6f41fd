'use client';

import { useMutation } from '@tanstack/react-query';
import { toast } from 'sonner';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/page';
import type { ProviderModel } from '@/server/protocol/model-settings';
import type { StoredProvider } from './endpoint-fields';
import { describeModel } from './model-fields';
import { ProviderForm } from './provider-form';
import { RowActions } from './row-actions';

const KEY_BADGES = {
  none: <Badge>No key</Badge>,
  stored: <Badge>Key stored</Badge>,
  unreadable: <Badge tone="danger">Enter the key again</Badge>,
};

export function ProviderCard({ provider }: { provider: StoredProvider }) {
  const remove = useMutation(useTRPC().models.removeProvider.mutationOptions(useRefresh()));
  return (
    <Card>
      <div className="flex items-center gap-3 py-2.5 pr-2 pl-3">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h3 className="truncate font-medium">{provider.name}</h3>
            {KEY_BADGES[provider.key]}
          </div>
          <p className="truncate text-muted-foreground text-xs">{provider.baseUrl}</p>
        </div>
        <RowActions
          name={provider.name}
          warning="Its key and its list of models are deleted."
          onRemove={() => remove.mutateAsync({ id: provider.id })}
          form={(close) => <ProviderForm stored={provider} submitLabel="Save" onSaved={close} />}
        />
      </div>
      <ul>
        {provider.models.map((model) => (
          <ModelRow key={model.id} provider={provider} model={model} />
        ))}
      </ul>
    </Card>
  );
}

function ModelRow({ provider, model }: { provider: StoredProvider; model: ProviderModel }) {
  const test = useMutation(
    useTRPC().models.testConnection.mutationOptions({
      onSuccess: () => toast.success(`${model.id} answered`),
    }),
  );
  return (
    <li className="flex items-center gap-3 border-t py-1 pr-2 pl-3">
      <div className="flex min-w-0 flex-1 flex-wrap justify-between gap-x-3 text-xs">
        <span className="truncate font-mono">{model.id}</span>
        <span className="text-muted-foreground tabular-nums">{describeModel(model)}</span>
      </div>
      <Button
        size="sm"
        variant="ghost"
        className="w-16"
        aria-label={`Test ${model.id}`}
        loading={test.isPending}
        onClick={() => test.mutate({ provider, model: model.id })}
      >
        Test
      </Button>
    </li>
  );
}
