import { expect, test } from 'vitest';
import { fromFields, toFields } from './connection-fields';

const read = (typed) =>
  fromFields((name) => ({ ...toFields(), name: 'qwen', command: 'qwen', ...typed })[name]);

test('pasted lines become lists and variables, and a bare secret name keeps its value', () => {
  const typed = {
    hosts: 'API.example.com:443\r\n\r\n',
    variables: 'A = "b=c"\r\nEMPTY=',
    secrets: 'OLD\nNEW=x',
  };
  expect(read(typed).draft).toMatchObject({
    hosts: ['api.example.com:443'],
    variables: { A: 'b=c', EMPTY: '' },
    secrets: { OLD: null, NEW: 'x' },
  });
});

test('each field that is wrong says how to put it right', () => {
  const typed = { folders: 'opt', hosts: 'https://example.com', variables: 'A', secrets: 'my key=x' };
  expect(read(typed).problems).toEqual({
    folders: 'Must be an absolute path',
    hosts: 'Must be a host and a port, such as api.example.com:443',
    variables: 'Write each as NAME=value',
    secrets: 'A name has only letters, digits and "_", and starts with no digit',
  });
});
