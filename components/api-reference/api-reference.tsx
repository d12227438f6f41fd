'use client';

import { useQuery } from '@tanstack/react-query';
import { Callout } from '@/components/ui/callout';
import { Skeleton } from '@/components/ui/skeleton';
import { DOCUMENT_URL, fetchDocument, type OpenApiDocument } from './document';
import { OperationRow } from './operation-row';

export function ApiReference() {
  const { data, error } = useQuery({ queryKey: [DOCUMENT_URL], queryFn: fetchDocument, staleTime: Infinity });
  return (
    <div className="mx-auto flex max-w-6xl gap-10 px-4 py-8 sm:px-8">
      <nav aria-label="Topics" className="sticky top-8 flex w-36 shrink-0 flex-col self-start max-md:hidden">
        <a href="/" className="mb-3 px-2 py-1 font-semibold">
          Deputree
        </a>
        {data?.tags.map(({ name }) => (
          <a
            key={name}
            href={`#${name}`}
            className="rounded-md px-2 py-1 text-muted-foreground hover:bg-muted"
          >
            {name}
          </a>
        ))}
      </nav>
      <main className="flex min-w-0 flex-1 flex-col gap-8">
        <header className="flex flex-col gap-2">
          <h1 className="font-semibold text-xl">API reference</h1>
          <p className="max-w-2xl text-muted-foreground">
            Deputree speaks the Managed Agents API, in Anthropic's dialect under <Code>/v1</Code> and in
            Qoder's under <Code>/api/v1/cloud</Code>. Send a team's API key as{' '}
            <Code>Authorization: Bearer</Code> or <Code>x-api-key</Code>. Answers have the types that{' '}
            <Code>@anthropic-ai/sdk</Code> declares.
          </p>
          <a href={DOCUMENT_URL} className="self-start text-primary underline">
            OpenAPI 3.1 document
          </a>
        </header>
        {error && <Callout tone="danger">The reference could not be loaded. {error.message}</Callout>}
        {!data && !error && <Skeleton className="h-96" />}
        {data?.tags.map(({ name }) => (
          <Topic key={name} name={name} paths={data.paths} />
        ))}
      </main>
    </div>
  );
}

function Code({ children }: { children: string }) {
  return <code className="whitespace-nowrap font-mono text-foreground text-xs">{children}</code>;
}

function Topic({ name, paths }: { name: string; paths: OpenApiDocument['paths'] }) {
  const rows = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
  );
  return (
    <section id={name} className="scroll-mt-8">
      <h2 className="mb-2 font-semibold">{name}</h2>
      <div className="divide-y overflow-hidden rounded-lg border bg-card">
        {rows
          .filter(({ operation }) => operation.tags.includes(name))
          .map((row) => (
            <OperationRow key={row.operation.operationId} {...row} />
          ))}
      </div>
    </section>
  );
}
