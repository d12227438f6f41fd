import type { NextConfig } from 'next';

process.env.NEXT_TELEMETRY_DISABLED = '1';

const config: NextConfig = {
  poweredByHeader: false,
  // Next would otherwise write instruction files into the checkout, and look online for upgrades.
  agentRules: false,
  experimental: { agentUpgrade: false },
  // `npm test` checks the types.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  turbopack: { root: process.cwd() },
};

export default config;
