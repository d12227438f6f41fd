'use client';

import { useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleDashed, ListTree } from 'lucide-react';
import Link from 'next/link';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { DemoCard } from '@/components/new-session/demo-card';
import { Button } from '@/components/ui/button';
import { Card, Section } from '@/components/ui/page';
import { EmptyState } from '@/components/ui/states';
import { useFilterChoices } from './filter-bar';

export function FirstRun() {
  const team = useTeam();
  const trpc = useTRPC();
  const hasModel = useQuery(trpc.models.overview.queryOptions()).data?.hasDefault;
  const members = useQuery(trpc.team.members.list.queryOptions()).data ?? [];
  const { projects } = useFilterChoices();
  if (!team.can('sessions:run')) {
    return (
      <EmptyState
        icon={ListTree}
        title="No sessions yet"
        description="When a member of the team starts one, you can follow it here."
      />
    );
  }

  const steps = [
    {
      title: 'Connect a model',
      text: 'Anthropic, Google or any OpenAI-compatible server, hosted or local.',
      isDone: hasModel,
      link: team.can('models:manage') && { label: 'Connect', path: '/settings/models' },
    },
    {
      title: 'Add a project',
      text: 'A git repository. Agents work on branches of their own, and only you merge.',
      isDone: projects.length > 0,
      link: team.can('projects:manage') && { label: 'Add', path: '/projects' },
    },
    {
      title: 'Start a session',
      text: 'Give the coordinator a task, and watch it delegate.',
      link: { label: 'Start', path: '/sessions/new' },
    },
    {
      title: 'Invite your team',
      text: 'Everyone sees the same sessions, live.',
      isDone: members.length > 1,
      link: team.can('members:manage') && { label: 'Invite', path: '/settings/members' },
    },
  ];
  return (
    <>
      <DemoCard isPrimary />
      <Section title="Get started">
        <Card>
          <ol aria-label="Get started" className="divide-y">
            {steps.map(({ title, text, isDone, link }) => (
              <li key={title} className="flex items-center gap-3 px-4 py-3">
                {isDone ? (
                  <CircleCheck role="img" aria-label="Done" className="text-success" />
                ) : (
                  <CircleDashed role="img" aria-label="To do" className="text-muted-foreground" />
                )}
                <div className="min-w-0 flex-1">
                  <p className="font-medium">{title}</p>
                  <p className="text-muted-foreground">{text}</p>
                </div>
                {!isDone && !link && <span className="text-muted-foreground text-xs">For an admin</span>}
                {!isDone && link && (
                  <Button className="w-20" asChild>
                    <Link href={team.href(link.path)} aria-label={title}>
                      {link.label}
                    </Link>
                  </Button>
                )}
              </li>
            ))}
          </ol>
        </Card>
      </Section>
    </>
  );
}
