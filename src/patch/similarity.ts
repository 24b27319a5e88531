import { hash as hashOf } from 'node:crypto';
import type { FileDiff } from './diff/model.ts';

/** The smallest hashes of a diff's changed lines, in ascending order. Similar diffs share most of them. */
export type Sketch = number[];

const SKETCH_SIZE = 24;
/** Every hash is below this value, so it can stand in for a missing one. */
const HASH_LIMIT = 2 ** 24;
/** Lines this short, such as braces, occur in every patch and are ignored. */
const MAX_TRIVIAL_LINE_LENGTH = 4;

/**
 * Hashes a line without its white space, or returns null for a trivial line. The hash is FNV-1a, cut to 24
 * bits to keep stored sketches short.
 */
export function hashLine(line: string): number | null {
  let hash = 0x811c9dc5;
  let length = 0;
  for (let at = 0; at < line.length; at++) {
    const code = line.charCodeAt(at);
    if (code <= 0x20) continue;
    hash = Math.imul(hash ^ code, 0x01000193);
    length++;
  }
  return length > MAX_TRIVIAL_LINE_LENGTH ? Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 8 : null;
}

function mergeTwo(a: Sketch, b: Sketch): Sketch {
  const merged: Sketch = [];
  for (let inA = 0, inB = 0; merged.length < SKETCH_SIZE && (inA < a.length || inB < b.length);) {
    const hash = Math.min(a[inA] ?? HASH_LIMIT, b[inB] ?? HASH_LIMIT);
    if (a[inA] === hash) inA++;
    if (b[inB] === hash) inB++;
    merged.push(hash);
  }
  return merged;
}

/** Returns the sketch of several diffs taken together. */
export function mergeSketches(sketches: Sketch[]): Sketch {
  return sketches.reduce(mergeTwo, []);
}

function addToSketch(sketch: Sketch, hash: number): void {
  let at = sketch.length;
  while (at > 0 && (sketch[at - 1] ?? 0) > hash) at--;
  if (at === SKETCH_SIZE || (at > 0 && sketch[at - 1] === hash)) return;
  for (let to = Math.min(sketch.length, SKETCH_SIZE - 1); to > at; to--) sketch[to] = sketch[to - 1] ?? 0;
  sketch[at] = hash;
}

export function sketchOf(files: FileDiff[]): Sketch {
  const sketch: Sketch = [];
  for (const { hunks } of files) {
    for (const { lines } of hunks) {
      for (const line of lines) {
        const hash = line[0] === '+' || line[0] === '-' ? hashLine(line) : null;
        if (hash !== null) addToSketch(sketch, hash);
      }
    }
  }
  return sketch;
}

/** Estimates the share of changed lines that two changes have in common, from 0 to 1. */
export function changeSimilarity(a: Sketch, b: Sketch, size = SKETCH_SIZE): number {
  let [sampled, shared] = [0, 0];
  for (let inA = 0, inB = 0; sampled < size && (inA < a.length || inB < b.length); sampled++) {
    const order = (a[inA] ?? HASH_LIMIT) - (b[inB] ?? HASH_LIMIT);
    if (order <= 0) inA++;
    if (order >= 0) inB++;
    if (order === 0) shared++;
  }
  return shared / (sampled || 1);
}

/** Counts the distinct items that occur in both arrays. */
export function countShared<T>(a: T[], b: T[]): number {
  const inB = new Set(b);
  return new Set(a.filter((item) => inB.has(item))).size;
}

/** Lowercases a title and removes its punctuation. */
export function normaliseTitle(title: string): string {
  return (
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join(' ') ?? ''
  );
}

/** Returns the share of words that two normalised titles have in common, from 0 to 1. */
export function titleSimilarity(a: string, b: string): number {
  const [wordsA, wordsB] = [a.split(' '), b.split(' ')];
  return a === '' ? 0 : countShared(wordsA, wordsB) / new Set([...wordsA, ...wordsB]).size;
}

const LOOKUP_KEY_HEX_DIGITS = 12;

/** Hashes each distinct, non-empty text to a 48-bit number, which keeps a database index small. */
export function toLookupKeys(texts: (string | false | null | undefined)[]): number[] {
  return [...new Set(texts)].flatMap((text) =>
    text ? Number.parseInt(hashOf('sha1', text).slice(0, LOOKUP_KEY_HEX_DIGITS), 16) : [],
  );
}
