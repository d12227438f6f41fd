import type { ObjectType } from './object-format';
import type { Oid } from './objects';

const TYPES: readonly ObjectType[] = ['commit', 'tree', 'blob', 'tag'];
const OFFSET_DELTA = 6;

/** An entry of a pack: a whole object, or a delta on the one that lies `distance` bytes back or has an id. */
export type PackEntry = { size: number; compressed: Buffer } & (
  | { kind: 'whole'; type: ObjectType }
  | { kind: 'offset-delta'; distance: number }
  | { kind: 'id-delta'; base: Oid }
);

export function parsePackEntry(bytes: Buffer): PackEntry {
  let at = 0;
  let byte = bytes.readUInt8(at++);
  const code = (byte >> 4) & 7;
  let size = byte & 15;
  for (let scale = 16; byte & 128; scale *= 128) {
    byte = bytes.readUInt8(at++);
    size += (byte & 127) * scale;
  }
  const type = TYPES[code - 1];
  if (type) return { kind: 'whole', type, size, compressed: bytes.subarray(at) };
  if (code !== OFFSET_DELTA) {
    return {
      kind: 'id-delta',
      base: bytes.toString('hex', at, at + 20),
      size,
      compressed: bytes.subarray(at + 20),
    };
  }
  let distance = -1;
  do {
    byte = bytes.readUInt8(at++);
    distance = (distance + 1) * 128 + (byte & 127);
  } while (byte & 128);
  return { kind: 'offset-delta', distance, size, compressed: bytes.subarray(at) };
}

export function packEntryHeader(type: ObjectType, size: number): Buffer {
  const bytes = [((TYPES.indexOf(type) + 1) << 4) | (size % 16)];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) bytes.push(rest % 128);
  return Buffer.from(bytes.map((byte, at) => (at < bytes.length - 1 ? byte | 128 : byte)));
}

export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0;
  const readSize = () => {
    let size = 0;
    for (let scale = 1, byte = 128; byte & 128; scale *= 128) {
      byte = delta.readUInt8(at++);
      size += (byte & 127) * scale;
    }
    return size;
  };
  /** Each set bit of `present` stands for one byte of the number, lowest first. */
  const readSparse = (present: number) => {
    let value = 0;
    for (let bits = present, scale = 1; bits > 0; bits >>= 1, scale *= 256) {
      if (bits & 1) value += delta.readUInt8(at++) * scale;
    }
    return value;
  };
  const baseSize = readSize();
  const result = Buffer.allocUnsafeSlow(readSize());
  let written = 0;
  while (at < delta.length) {
    const command = delta.readUInt8(at++);
    if (command & 128) {
      const start = readSparse(command & 15);
      written += base.copy(result, written, start, start + (readSparse((command >> 4) & 7) || 0x10000));
    } else {
      written += delta.copy(result, written, at, at + command);
      at += command;
    }
  }
  if (baseSize !== base.length || written !== result.length) throw new Error('A pack holds a damaged delta.');
  return result;
}
