'use client';

import { useQuery } from '@tanstack/react-query';
import { ArrowLeft } from 'lucide-react';
import Link from 'next/link';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { usePageTitle } from '@/components/session/use-page-title';
import { Page, PageHeader } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';
import { BranchList } from './branch-list';
import { MergeRules } from './merge-rules';
import { NewSessionButton } from './new-session-button';
import { ProjectEnvironment } from './project-environment';
import { ProjectSettings } from './project-settings';
import { SourceLabel } from './source-label';

export function ProjectPage({ projectId }: { projectId: string }) {
  const team = useTeam();
  // The forms start from it, so it is never one that an earlier visit left behind.
  const query = useQuery(useTRPC().project.get.queryOptions({ projectId }, { gcTime: 0 }));
  usePageTitle(query.data?.name ?? 'Project');
  return (
    <Page className="gap-7">
      <Link
        href={team.href('/projects')}
        className="-mb-5 flex items-center gap-1 self-start rounded text-muted-foreground text-xs hover:text-foreground"
      >
        <ArrowLeft className="size-3.5" />
        Projects
      </Link>
      <QueryState query={query}>
        {(project) => (
          <>
            <PageHeader
              title={project.name}
              description={<SourceLabel source={project.source} />}
              actions={<NewSessionButton projectId={projectId} variant="primary" />}
            />
            <BranchList project={project} />
            <ProjectEnvironment project={project} />
            <MergeRules project={project} />
            {team.can('projects:manage') && <ProjectSettings project={project} />}
          </>
        )}
      </QueryState>
    </Page>
  );
}
