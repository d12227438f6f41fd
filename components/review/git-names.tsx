export function shortId(oid: string): string {
  return oid.slice(0, 7);
}

export function CommitId({ oid }: { oid: string }) {
  return (
    <code title={oid} className="font-mono text-xs">
      {shortId(oid)}
    </code>
  );
}

export function BranchName({ name }: { name: string }) {
  return (
    <code
      title={name}
      className="max-w-44 truncate rounded bg-muted px-1.5 py-0.5 font-mono text-foreground text-xs"
    >
      {name}
    </code>
  );
}
