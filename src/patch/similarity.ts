import { hash as hashOf } from 'node:crypto';
import type { FileDiff } from './diff/model.ts';

/** The smallest hashes of a change's lines, ascending: a sample that two similar changes mostly share. */
export type Sketch = number[];

const SKETCH_SIZE = 24;
/** Larger than any hash. */
const PAST_THE_END = 2 ** 24;
/** Braces and blank lines occur in every patch. */
const SHORTEST_TELLING_LINE = 4;

/** FNV-1a of a line without its white space, cut to 24 bits to keep stored sketches short. */
export function hashLine(line: string): number | null {
  let hash = 0x811c9dc5;
  let length = 0;
  for (let at = 0; at < line.length; at++) {
    const code = line.charCodeAt(at);
    if (code <= 0x20) continue;
    hash = Math.imul(hash ^ code, 0x01000193);
    length++;
  }
  return length > SHORTEST_TELLING_LINE ? Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 8 : null;
}

function mergeTwo(a: Sketch, b: Sketch): Sketch {
  const merged: Sketch = [];
  for (let inA = 0, inB = 0; merged.length < SKETCH_SIZE && (inA < a.length || inB < b.length);) {
    const hash = Math.min(a[inA] ?? PAST_THE_END, b[inB] ?? PAST_THE_END);
    if (a[inA] === hash) inA++;
    if (b[inB] === hash) inB++;
    merged.push(hash);
  }
  return merged;
}

export function mergeSketches(sketches: Sketch[]): Sketch {
  return sketches.reduce(mergeTwo, []);
}

export function sketchOf(files: FileDiff[]): Sketch {
  let sketch: Sketch = [];
  for (const { lines } of files.flatMap(({ hunks }) => hunks)) {
    for (const line of lines) {
      const hash = line[0] === '+' || line[0] === '-' ? hashLine(line) : null;
      if (hash !== null && hash < (sketch[SKETCH_SIZE - 1] ?? PAST_THE_END))
        sketch = mergeTwo(sketch, [hash]);
    }
  }
  return sketch;
}

/** Estimates the share of changed lines that two changes have in common, from 0 to 1. */
export function changeSimilarity(a: Sketch, b: Sketch, size = SKETCH_SIZE): number {
  let [sampled, shared] = [0, 0];
  for (let inA = 0, inB = 0; sampled < size && (inA < a.length || inB < b.length); sampled++) {
    const order = (a[inA] ?? PAST_THE_END) - (b[inB] ?? PAST_THE_END);
    if (order <= 0) inA++;
    if (order >= 0) inB++;
    if (order === 0) shared++;
  }
  return shared / (sampled || 1);
}

export function countShared<T>(a: T[], b: T[]): number {
  const inB = new Set(b);
  return new Set(a.filter((item) => inB.has(item))).size;
}

/** A title without case and punctuation. */
export function normaliseTitle(title: string): string {
  return (
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join(' ') ?? ''
  );
}

/** The share of words that two plain titles have in common, from 0 to 1. */
export function titleSimilarity(a: string, b: string): number {
  const [wordsA, wordsB] = [a.split(' '), b.split(' ')];
  return a === '' ? 0 : countShared(wordsA, wordsB) / new Set([...wordsA, ...wordsB]).size;
}

/** Texts as 48-bit numbers, which make a small index. */
export function toLookupKeys(texts: (string | false | null | undefined)[]): number[] {
  return [...new Set(texts)].flatMap((text) =>
    text ? Number.parseInt(hashOf('sha1', text).slice(0, 12), 16) : [],
  );
}
