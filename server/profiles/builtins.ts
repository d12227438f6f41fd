import { readFileSync } from 'node:fs';
import { packagePath } from '@/server/package-root';
import {
  canonicalIdOf,
  DEFAULT_PROFILE,
  INHERIT_MODEL,
  profileSchema,
  type ToolName,
  WORKSPACE_TOOLS,
} from '@/server/protocol/profile';
import type { Definition } from './definition';

const READ: ToolName[] = ['Read', 'Glob', 'Grep', 'ListDirectory'];

interface Builtin {
  /** A model chooses its delegate by this, so it says when to use the profile. */
  description: string;
  tools: readonly ToolName[];
  delegates?: string[];
}

const TABLE: Record<string, Builtin> = {
  // Its roster depends on the team and the project: see `Library.rosterOf`.
  coordinator: {
    description: 'Works directly or delegates, as the request needs.',
    tools: WORKSPACE_TOOLS,
  },
  interviewer: {
    description: 'Turns a vague request into the questions to settle before work starts.',
    tools: READ,
    delegates: ['research'],
  },
  manager: {
    description: 'Writes requirements and a plan for a larger goal, and can see it delivered.',
    tools: READ,
    delegates: ['interviewer', 'research', 'senior-developer'],
  },
  'senior-developer': {
    description: 'Designs, implements and tests a code change, alone or with junior developers.',
    tools: WORKSPACE_TOOLS,
    delegates: ['junior-developer', 'research', 'web-search'],
  },
  'junior-developer': {
    description: 'Implements one small, fully described coding task.',
    tools: WORKSPACE_TOOLS,
  },
  research: {
    description: 'Investigates code and sources to answer a question. Changes nothing.',
    tools: READ,
    delegates: ['web-search'],
  },
  'web-search': {
    description: 'Searches and reads the web, and answers with its sources.',
    tools: ['WebFetch', 'WebSearch'],
  },
  'web-tester': {
    description: 'Tests a web app in a real browser, and returns findings and screenshots.',
    tools: [...READ, 'Bash', 'Browser'],
  },
  'general-purpose': {
    description: 'Carries out any task of several steps: searching, editing and running commands.',
    tools: WORKSPACE_TOOLS,
  },
  'code-reviewer': {
    description: 'Reviews code or a change request for faults. Changes nothing.',
    tools: READ,
  },
  'test-runner': {
    description: 'Runs tests and explains the failures. Fixes nothing.',
    tools: [...READ, 'Bash'],
  },
  'documentation-writer': {
    description: 'Writes and updates documentation, checked against the code.',
    tools: [...READ, 'Write', 'Edit'],
  },
};

function define(name: string, { description, tools, delegates = [] }: Builtin): Definition {
  const id = canonicalIdOf('builtin', name);
  const profile = profileSchema.parse({
    name,
    description,
    systemPrompt: readFileSync(packagePath('server/profiles/builtin', `${name}.md`), 'utf8').trim(),
    model: id === DEFAULT_PROFILE ? 'default' : INHERIT_MODEL,
    tools,
    roster: delegates.map((delegate) => ({ id: canonicalIdOf('builtin', delegate) })),
  });
  return { id, canonicalId: id, version: 1, profile };
}

export const BUILTINS = Object.entries(TABLE).map(([name, builtin]) => define(name, builtin));
