import { customAlphabet } from 'nanoid';

export type IdPrefix =
  | 'agent'
  | 'art'
  | 'call'
  | 'cr'
  | 'env'
  | 'file'
  | 'inv'
  | 'key'
  | 'link'
  | 'proj'
  | 'prov'
  | 'req'
  | 'sesn'
  | 'sesrsc'
  | 'sevt'
  | 'sthr'
  | 'team'
  | 'user'
  | 'vcrd'
  | 'vlt'
  | 'whk';

// Lower case only, because ids name folders and branches on file systems that ignore case.
const random = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 20);

export function newId(prefix: IdPrefix): string {
  return `${prefix}_${random()}`;
}
