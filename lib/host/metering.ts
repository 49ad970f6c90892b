// The template engine has no limit on memory, and its own fuel counts `range(50000) | sort` as a few steps. So its
// WebAssembly is rewritten to count its work and its memory itself. The counts are the same on a busy machine as on
// an idle one, and need no second thread to stop the engine.

/** The variables that a metered module exports. It traps when `work` or `pages` passes its limit. */
export interface Meters {
  /** Units left. Each call and each turn of a loop costs one, and so do 16 bytes that are copied or filled. */
  work: { value: number };
  /** The pages of memory in use. Lowering it hands the pages above out again, since real memory cannot shrink. */
  pages: { value: number };
  maxPages: { value: number };
}

const [GLOBAL_SECTION, EXPORT_SECTION, CODE_SECTION] = [6, 7, 10];
const [UNREACHABLE, LOOP, IF, END, BRANCH_TABLE, GET, SET] = [0x00, 0x03, 0x04, 0x0b, 0x0e, 0x23, 0x24];
const [MEMORY_SIZE, MEMORY_GROW, I32_CONST, F32_CONST, F64_CONST, PREFIX] = [0x3f, 0x40, 0x41, 0x43, 0x44, 0xfc];
const [LESS, GREATER, GREATER_UNSIGNED, ADD, SUBTRACT, SHIFT_RIGHT] = [0x48, 0x4a, 0x4b, 0x6a, 0x6b, 0x76];
const [MEMORY_COPY, MEMORY_FILL] = [10, 11];
const [I32, NO_RESULT, MUTABLE, EXPORTED_GLOBAL] = [0x7f, 0x40, 1, 3];
const TRAP_IF_TRUE = [IF, NO_RESULT, UNREACHABLE, END];
/** The globals that are added, in order. */
const GLOBALS = ["work", "pages", "maxPages", "operand"];

/** For ranges of opcodes, how many numbers follow each. Any other opcode is refused, rather than misread. */
const IMMEDIATES: [first: number, last: number, count: number][] = [
  [0x00, 0x01, 0], // unreachable, nop
  [0x02, 0x04, 1], // block, loop, if
  [0x05, 0x05, 0], // else
  [0x0b, 0x0f, 0], // end, return
  [0x0c, 0x0d, 1], // br, br_if
  [0x10, 0x10, 1], // call
  [0x11, 0x11, 2], // call_indirect
  [0x1a, 0x1b, 0], // drop, select
  [0x20, 0x24, 1], // locals and globals
  [0x28, 0x3e, 2], // loads and stores
  [0x3f, 0x42, 1], // memory.size, memory.grow, integers
  [0x45, 0xc4, 0], // arithmetic
];
/** A length is written before it is known, so it always takes the five bytes that LEB128 allows. */
const LENGTH_BYTES = 5;

/** A number in WebAssembly's encoding, LEB128. */
function encode(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encode(value >>> 7)];
}

/** The instructions that are put into a module which had `first` globals. */
function snippets(first: number): Record<"step" | "bulk" | "grow", number[]> {
  const [work, pages, maxPages, operand] = GLOBALS.map((_, index) => encode(first + index));
  const spend = (amount: number[]): number[] =>
    [GET, work, amount, SUBTRACT, SET, work, GET, work, I32_CONST, 0, LESS, TRAP_IF_TRUE].flat();
  const missingPages = [GET, pages, MEMORY_SIZE, 0, SUBTRACT].flat();
  return {
    step: spend([I32_CONST, 1]),
    // The length is on top of the stack.
    bulk: [SET, operand, spend([GET, operand, I32_CONST, 4, SHIFT_RIGHT].flat()), GET, operand].flat(),
    // Takes the place of memory.grow: adds to `pages`, gives their old count, and grows the real memory if it has to.
    grow: [
      [SET, operand, GET, pages, GET, pages, GET, operand, ADD, SET, pages],
      [GET, pages, GET, maxPages, GREATER_UNSIGNED, TRAP_IF_TRUE],
      [missingPages, I32_CONST, 0, GREATER, IF, NO_RESULT],
      [missingPages, MEMORY_GROW, 0, I32_CONST, 0, LESS, TRAP_IF_TRUE, END],
    ].flat(2),
  };
}

/** A module that does the same as `module`, which imports no globals, and exports `Meters`. */
export function withMeters(module: Uint8Array): Uint8Array {
  const immediates = new Int8Array(256).fill(-1);
  for (const [first, last, count] of IMMEDIATES) immediates.fill(count, first, last + 1);
  const output = new Uint8Array(2 * module.length);
  // What has been read ends at `at`. What stands before `copied` is in the output, or has been replaced there.
  let [at, copied, written, globalCount] = [8, 0, 0, 0];

  function readNumber(): number {
    let value = 0;
    for (let scale = 1;; scale *= 128) {
      value += (module[at] & 0x7f) * scale;
      if (module[at++] < 0x80) return value;
    }
  }

  function skipNumbers(count: number): void {
    if (count < 0) throw new Error(`cannot meter the WebAssembly instruction before byte ${at}`);
    while (count > 0) if (module[at++] < 0x80) count--;
  }

  function replace(from: number, to: number, bytes: number[]): void {
    output.set(module.subarray(copied, from), written);
    output.set(bytes, written += from - copied);
    written += bytes.length;
    copied = to;
  }

  /** Reads a section or a function, which starts with its length, and corrects that length for what `meter` adds. */
  function resize(meter: (end: number) => void): void {
    const start = at;
    const end = readNumber() + at;
    replace(start, at, Array(LENGTH_BYTES).fill(0));
    const content = written;
    meter(end);
    replace(at = end, end, []);
    const byte = (index: number): number => ((written - content) >>> 7 * index) & 0x7f;
    output.set([byte(0) | 0x80, byte(1) | 0x80, byte(2) | 0x80, byte(3) | 0x80, byte(4)], content - LENGTH_BYTES);
  }

  function meterFunction(end: number, { step, bulk, grow }: ReturnType<typeof snippets>): void {
    // Each group of locals is a count and a type.
    skipNumbers(2 * readNumber());
    replace(at, at, step);
    while (at < end) {
      const start = at;
      const opcode = module[at++];
      if (opcode === BRANCH_TABLE) skipNumbers(readNumber() + 1);
      else if (opcode === F32_CONST || opcode === F64_CONST) at += opcode === F32_CONST ? 4 : 8;
      else if (opcode !== PREFIX) skipNumbers(immediates[opcode]);
      else {
        const operation = readNumber();
        if (operation === MEMORY_COPY || operation === MEMORY_FILL) replace(start, start, bulk);
        // The first eight turn floats into integers.
        skipNumbers(operation === MEMORY_COPY ? 2 : operation === MEMORY_FILL ? 1 : operation < 8 ? 0 : -1);
      }
      if (opcode === LOOP) replace(at, at, step);
      else if (opcode === MEMORY_GROW) replace(start, at, grow);
    }
  }

  function meterSection(id: number, end: number): void {
    if (id !== GLOBAL_SECTION && id !== EXPORT_SECTION && id !== CODE_SECTION) return;
    const start = at;
    const count = readNumber();
    if (id === CODE_SECTION) {
      const code = snippets(globalCount);
      while (at < end) resize((endOfFunction) => meterFunction(endOfFunction, code));
      return;
    }
    if (id === GLOBAL_SECTION) globalCount = count;
    const added = GLOBALS.flatMap((name, index) =>
      id === GLOBAL_SECTION
        ? [I32, MUTABLE, I32_CONST, 0, END]
        : [name.length, ...new TextEncoder().encode(name), EXPORTED_GLOBAL, ...encode(globalCount + index)]
    );
    replace(start, at, encode(count + GLOBALS.length));
    replace(end, end, added);
  }

  while (at < module.length) {
    const id = module[at++];
    resize((end) => meterSection(id, end));
  }
  return output.subarray(0, written);
}
