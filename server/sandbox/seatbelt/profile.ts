/** What one sandbox may reach. Seatbelt judges real paths, so none of these may hold a link. */
export interface Reach {
  /** The operator's and the system's folders. They give way to `hidden`. */
  shown: string[];
  hidden: string[];
  /** The sandbox's own, which may lie inside a hidden folder. */
  readable: string[];
  writable: string[];
  /** Exceptions inside `writable`. */
  frozen: string[];
  /** Loopback ports. The loopback is the server's own, so the rest of it stays closed. */
  listenPorts: number[];
  connectPorts: number[];
}

/** Not all of /System, through which the data volume can be reached, nor Homebrew's `var` and `etc`. */
export const SYSTEM_FOLDERS = [
  ...['/bin', '/sbin', '/usr/bin', '/usr/sbin', '/usr/lib', '/usr/libexec', '/usr/share'],
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes', '/Library/Apple'],
  ...['/Library/Developer/CommandLineTools', '/Library/Frameworks', '/Applications/Xcode.app'],
  ...[
    '/private/etc/ssl',
    '/private/etc/hosts',
    '/private/var/db/timezone',
    '/private/var/select',
    '/nix/store',
  ],
  ...['/opt/homebrew', '/usr/local'].flatMap((prefix) =>
    ['bin', 'lib', 'opt', 'Cellar', 'include', 'share', 'etc/ca-certificates', 'etc/openssl@3'].map(
      (name) => `${prefix}/${name}`,
    ),
  ),
];

/** Other processes' arguments and variables are among the `kern` values that are left out. */
const BASE = `(version 1)
(deny default)
(allow process-fork process-exec ipc-posix-sem)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))`;

/** The arguments of `sandbox-exec`. Paths go as parameters, so no name can change a rule. The last rule wins. */
export function profileArguments(reach: Reach): string[] {
  const parameters: string[] = [];
  const parameter = (path: string) => `(param "P${parameters.push(path) - 1}")`;
  // A rule with no filter would hold for everything.
  const rule = (head: string, filters: string[]) =>
    filters.length > 0 ? [`(${head} ${filters.join(' ')})`] : [];
  const under = (paths: string[]) => paths.map((path) => `(subpath ${parameter(path)})`);
  const at = (end: string, ports: number[]) => ports.map((port) => `(${end} tcp "localhost:${port}")`);

  const rules = [
    BASE,
    ...rule('allow file-read* file-map-executable', under(reach.shown)),
    ...rule('deny file-read* file-map-executable', under(reach.hidden)),
    // Programs resolve the path to their workspace folder by folder.
    ...rule(
      'allow file-read-metadata',
      [...reach.readable, ...reach.writable].map((path) => `(path-ancestors ${parameter(path)})`),
    ),
    ...rule('allow file-read* file-map-executable', under([...reach.readable, ...reach.writable])),
    ...rule('allow file-write*', under(reach.writable)),
    ...rule('deny file-write*', under(reach.frozen)),
    // Or a link could be put in the place of a folder whose path the server trusts.
    ...rule(
      'deny file-write-unlink',
      reach.writable.map((path) => `(literal ${parameter(path)})`),
    ),
    ...rule('allow network-bind network-inbound', at('local', reach.listenPorts)),
    ...rule('allow network-outbound', at('remote', [...reach.listenPorts, ...reach.connectPorts])),
  ];
  return ['-p', rules.join('\n'), ...parameters.flatMap((path, index) => ['-D', `P${index}=${path}`])];
}
