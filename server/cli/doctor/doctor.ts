import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Config, readConfig } from '@/server/config';
import { packagePath } from '@/server/package-root';
import { createSandboxes, type Sandboxes } from '@/server/sandbox/sandboxes';
import { findBrowser, webToolProblems } from '@/server/tools/web/availability';
import { startChromium } from '@/server/tools/web/browser/chromium';
import { EXIT } from '../exit-codes';
import { print } from '../terminal';
import { checkDataFolder } from './data-folder';
import { checkDatabase } from './database';
import { type Finding, fault, messageOf, ok, warning } from './finding';
import { checkModel } from './model';

function report(subject: string, { level, text }: Finding): void {
  print(`${level.padEnd(8)}${subject.padEnd(15)}${text.replaceAll('\n', `\n${' '.repeat(23)}`)}`);
  if (level === 'fault') process.exitCode = EXIT.refused;
}

export async function doctor(): Promise<void> {
  report('Node', checkNode());
  let config: Config;
  try {
    config = readConfig(process.env);
  } catch (error) {
    return report('Configuration', fault(`${messageOf(error)}\nPut that right, and run this again.`));
  }
  report('Configuration', ok(`Valid, for ${config.host}:${config.port}.`));
  report('Data folder', await checkDataFolder(config));
  const database = await checkDatabase(config);
  report('Database', database);

  const { dataDir, toolchainFolders, seatbeltPath, sandboxCaps: caps } = config;
  const sandboxes = await createSandboxes({
    hiddenFolders: [packagePath(), dataDir],
    toolchainFolders,
    seatbeltPath,
    caps,
  });
  const { shell } = sandboxes;
  report(
    'Sandbox',
    shell.kind === 'limited'
      ? warning(`Agents get a limited shell. ${shell.reason} ${shell.fix}`)
      : ok(`${shell.kind} works.`),
  );
  const problems = webToolProblems({ config, sandboxes });
  const browser = problems.Browser ? undefined : findBrowser(config);
  report('Browser', browser ? await checkBrowser(sandboxes, browser) : warning(`${problems.Browser}`));
  report('Web search', problems.WebSearch ? warning(problems.WebSearch) : ok('A service is set.'));
  report('Model', await checkModel(config, database.hasModel));
}

/** The versions are those of `engines` in package.json. */
function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const isSupported = (major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major > 22;
  return isSupported
    ? ok(process.versions.node)
    : fault(`${process.versions.node} is not supported. Install Node 22.12 or later, or 20.19.`);
}

async function checkBrowser(sandboxes: Sandboxes, program: string): Promise<Finding> {
  const root = await mkdtemp(join(tmpdir(), 'deputree-doctor-'));
  const sandbox = sandboxes.open({ root, writable: false });
  try {
    return ok(`Chromium ${(await startChromium(sandbox, program)).version()} starts in the sandbox.`);
  } catch (error) {
    return warning(
      `${messageOf(error)}\nPut right what that names, or set DEPUTREE_BROWSER to another Chromium.`,
    );
  } finally {
    await sandbox.close();
    await rm(root, { recursive: true });
  }
}
