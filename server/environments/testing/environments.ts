import { environmentFormSchema } from '@/server/protocol/environment';
import { saveEnvironment } from '../manage';

const listOf = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));

/** Saves an environment as the settings screen would, and gives its id. */
export async function putEnvironment(
  { services, access },
  { id, name = 'Build', reach = 'hosts', hosts = [], setUp = '', variables = {}, secrets = {} },
) {
  const form = {
    name,
    network: { reach, hosts },
    setUp,
    variables: listOf(variables),
    secrets: listOf(secrets),
  };
  return (await saveEnvironment(services, access, id, environmentFormSchema.parse(form))).id;
}
