import { build } from 'esbuild';
import { serverBundle } from '@/scripts/bundle-server';
import { startPostgres } from '@/scripts/postgres';

export default async function setUp({ provide }) {
  const [postgres] = await Promise.all([startPostgres(), build(serverBundle(['sqlite-worker']))]);
  provide('postgresUrl', postgres.url);
  return () => postgres.stop();
}
