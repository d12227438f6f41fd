export function timestamps(row: { createdAt: Date; updatedAt: Date; archivedAt: Date | null }) {
  return {
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
    archived_at: row.archivedAt?.toISOString() ?? null,
  };
}
