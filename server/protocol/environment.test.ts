import { expect, it } from 'vitest';
import { allowsHost, environmentFormSchema, hostPatternSchema } from './environment';

it.each([
  ['example.test', 'example.test', 8443, true],
  ['Example.TEST.', 'example.test', 443, true],
  ['bücher.test', 'xn--bcher-kva.test', 443, true],
  ['example.test', 'www.example.test', 443, false],
  ['*.example.test', 'a.b.example.test', 443, true],
  ['*.example.test', 'example.test', 443, false],
  ['*.example.test', 'badexample.test', 443, false],
  ['example.test:80', 'example.test', 80, true],
  ['example.test:80', 'example.test', 443, false],
  ['[::1]:80', '[::1]', 80, true],
])('the entry %s, asked for %s:%i, gives %s', (entry, name, port, isAllowed) => {
  expect(allowsHost({ reach: 'hosts', hosts: [entry] }, name, port)).toBe(isAllowed);
  expect(allowsHost({ reach: 'none', hosts: [entry] }, name, port)).toBe(false);
});

it.each(['', '*', '.', 'https://a.test', 'a.test/path', 'a.*.test', 'a.test:70000'])(
  'refuses the entry "%s"',
  (entry) => {
    expect(hostPatternSchema.safeParse(entry).error.message).toContain('is not a host');
  },
);

it.each([
  [{ variables: [{ name: 'A-B', value: '' }] }, 'letters, digits'],
  [{ variables: [{ name: 'https_proxy', value: '' }] }, 'sets the proxy variables itself'],
  [{ secrets: [{ name: 'A', value: 'short' }] }, 'could not be masked'],
  [{ variables: [{ name: 'A', value: '' }], secrets: [{ name: 'A' }] }, 'the same name'],
])('says what is wrong with %j', (fields, problem) => {
  const form = {
    name: 'A',
    network: { reach: 'none', hosts: [] },
    setUp: '',
    variables: [],
    secrets: [],
    ...fields,
  };
  expect(environmentFormSchema.safeParse(form).error.message).toContain(problem);
});
