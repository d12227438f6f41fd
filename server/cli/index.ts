#!/usr/bin/env node
import { Command } from 'commander';
import { Refusal } from '@/server/protocol/refusal';

const program = new Command('deputree').description('Run crews of AI agents.');

program
  .command('serve')
  .description('serve the web app and the API on one port (see docs/configuration.md)')
  .option('--dev', 'reload pages as their sources change')
  .action(async (options: { dev?: boolean }) => (await import('./serve')).serve(options));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  program.error(error.message);
}
