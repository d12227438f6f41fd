import { describe, expect, it } from 'vitest';
import { allowedAddressSchema, createAddressRule } from './address-rules';

const permits = (allowed, address, port = 443, host = address) =>
  createAddressRule(allowed)({ host, port, address });

describe('with nothing listed', () => {
  it.each([
    '0.0.0.0',
    '127.0.0.1',
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.1.1',
    '100.64.0.1',
    '198.18.0.1',
    '224.0.0.1',
    '255.255.255.255',
    '::',
    '::1',
    'fe80::1%eth0',
    'fd00::1',
    'fec0::1',
    'ff02::1',
    '::ffff:10.0.0.1',
    '::ffff:7f00:1',
    '::7f00:1',
    '::ffff:0:a00:1',
    '64:ff9b::a00:1',
    '64:ff9b:1::808:808',
    '2002:a00:1::',
    '2001::1',
  ])('%s is refused', (address) => {
    expect(permits([], address)).toBe(false);
  });

  it.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
    '%s is public',
    (address) => {
      expect(permits([], address)).toBe(true);
    },
  );
});

describe("the operator's list", () => {
  it.each([
    ['10.0.0.0/8', '10.9.9.9', '192.168.0.1'],
    ['10.0.0.0/8', '::ffff:10.9.9.9', 'fd00::1'],
    ['fd00::/8', 'fd12::1', 'fe80::1'],
    ['10.0.0.1', '10.0.0.1', '10.0.0.2'],
    ['::1', '0:0:0:0:0:0:0:1', '127.0.0.1'],
  ])('with %s opens %s and not %s', (entry, inside, outside) => {
    expect([permits([entry], inside), permits([entry], outside)]).toEqual([true, false]);
  });

  it.each([
    ['10.0.0.1:80', '10.0.0.1', '10.0.0.1'],
    ['[fd00::1]:80', 'fd00::1', 'fd00::1'],
    ['GPU.internal:80', '10.0.0.1', 'gpu.internal.'],
  ])('with %s opens that port alone', (entry, address, host) => {
    expect([80, 8080].map((port) => permits([entry], address, port, host))).toEqual([true, false]);
  });

  it('opens a name, and no other name at the same address', () => {
    const hosts = ['gpu.internal', 'a.gpu.internal', '10.0.0.1'];
    expect(hosts.map((host) => permits(['gpu.internal'], '10.0.0.1', 80, host))).toEqual([
      true,
      false,
      false,
    ]);
  });

  it.each([
    '',
    'http://gpu',
    'gpu/v1',
    '*.internal',
    'gpu:70000',
    '10.0.0.0/33',
    '10/8',
    'me@gpu',
    '10.0.0.256',
  ])('cannot hold %j', (entry) => {
    expect(allowedAddressSchema.safeParse(entry).error?.issues[0].message).toContain('is not a host');
  });
});
