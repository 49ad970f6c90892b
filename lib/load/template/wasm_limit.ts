const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const PAGE_BYTES = 65536;

/** Reads an unsigned LEB128 number. */
function readNumber(bytes: Uint8Array, from: number): { value: number; end: number } {
  let value = 0;
  for (let at = from, scale = 1;; at++, scale *= 128) {
    value += (bytes[at] & 0x7f) * scale;
    if (bytes[at] < 0x80) return { value, end: at + 1 };
  }
}

function writeNumber(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...writeNumber(value >>> 7)];
}

/** A WebAssembly module whose one memory cannot grow past `maxBytes`. The template engine has no setting for that. */
export function withMemoryLimit(module: Uint8Array, maxBytes: number): Uint8Array<ArrayBuffer> {
  let start = HEADER_BYTES;
  let size = readNumber(module, start + 1);
  while (module[start] !== MEMORY_SECTION) {
    start = size.end + size.value;
    size = readNumber(module, start + 1);
  }
  // The section holds the count of memories, a flag for whether there is a maximum, the minimum and the maximum.
  const minimum = readNumber(module, size.end + 2).value;
  const body = [1, 1, ...writeNumber(minimum), ...writeNumber(maxBytes / PAGE_BYTES)];
  const section = [MEMORY_SECTION, body.length, ...body];
  if (section.every((byte, index) => module[start + index] === byte)) return module as Uint8Array<ArrayBuffer>;
  const rest = module.subarray(size.end + size.value);

  const limited = new Uint8Array(start + section.length + rest.length);
  limited.set(module.subarray(0, start));
  limited.set(section, start);
  limited.set(rest, start + section.length);
  return limited;
}
