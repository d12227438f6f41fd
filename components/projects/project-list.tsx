'use client';

import { useQuery } from '@tanstack/react-query';
import { FolderGit2, Plus } from 'lucide-react';
import Link from 'next/link';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { BranchName } from '@/components/review/git-names';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Page, PageHeader } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/relative-time';
import { EmptyState, QueryState } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th } from '@/components/ui/table';
import { AddProjectForm } from './add-project-form';
import { NewSessionButton } from './new-session-button';
import { SourceLabel } from './source-label';

export function ProjectList() {
  const team = useTeam();
  const projects = useQuery(useTRPC().project.list.queryOptions());
  const mayAdd = team.can('projects:manage');
  const trigger = (
    <Button variant="primary">
      <Plus />
      Add project
    </Button>
  );
  return (
    <Page>
      <PageHeader
        title="Projects"
        description="The git repositories that your agents work on."
        actions={
          mayAdd && (
            <Dialog
              trigger={trigger}
              title="Add a project"
              description="Agents work in a copy. Nothing reaches the source until someone pushes it."
            >
              <AddProjectForm />
            </Dialog>
          )
        }
      />
      <QueryState query={projects}>
        {(rows) =>
          rows.length === 0 ? (
            <EmptyState
              icon={FolderGit2}
              title="No projects yet"
              description={`On a project, each agent works on its own branch and hands back a change request. ${mayAdd ? 'Add a repository to begin.' : 'An admin can add one.'}`}
              className="rounded-lg border"
            />
          ) : (
            <Table label="Projects">
              <thead>
                <tr>
                  <Th className="w-full">Project</Th>
                  <Th className="max-md:hidden">Default branch</Th>
                  <Th numeric className="max-sm:hidden">
                    Sessions
                  </Th>
                  <Th className="max-md:hidden">Added</Th>
                  <ActionsTh />
                </tr>
              </thead>
              <tbody>
                {rows.map(({ id, name, source, defaultBranch, sessions, createdAt }) => (
                  <tr key={id} className="hover:bg-sidebar">
                    <Td className="relative max-w-0 py-2">
                      <Link
                        href={team.href(`/projects/${id}`)}
                        className="block truncate font-medium after:absolute after:inset-0"
                      >
                        {name}
                      </Link>
                      <div className="text-xs">
                        <SourceLabel source={source} />
                      </div>
                    </Td>
                    <Td className="max-md:hidden">
                      <div className="flex">
                        <BranchName name={defaultBranch} />
                      </div>
                    </Td>
                    <Td numeric className="max-sm:hidden">
                      {sessions}
                    </Td>
                    <Td className="whitespace-nowrap text-muted-foreground max-md:hidden">
                      <RelativeTime at={createdAt} />
                    </Td>
                    <Td>
                      <NewSessionButton projectId={id} size="sm" />
                    </Td>
                  </tr>
                ))}
              </tbody>
            </Table>
          )
        }
      </QueryState>
    </Page>
  );
}
