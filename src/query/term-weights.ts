// Adds up the weights of a mail's terms. A string and a map entry for each word would cost a tenth of an import, so a
// word is known by a hash, and is cut out and stemmed only when it is new.
import { spelledWordsOf, termsOf } from './terms.ts';
import { foldAccents } from './words.ts';

const SLOTS = 2 ** 18;
/** Beyond this many words or terms, all are forgotten before the next mail. No mail brings as many again. */
const MAX_KNOWN = SLOTS / 3;
/** A log that repeats a word in each line is no more about it than one that says it this often. */
const MAX_REPEATS = 5;
/** Nobody can write a word with the hash of another, since each process hashes in its own way. */
const [SEED, FACTOR] = [0, 1].map(() => (Math.random() * 2 ** 32) | 1) as [number, number];
const IS_LETTER = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));
const [DOT, PLUS] = [46, 43];

const isDigit = (code: number) => code >= 48 && code <= 57;

/** Whether a dot or plus may belong to a word, as in 5.4 and C++. `spelledWordsOf` decides. */
function mayJoin(text: string, at: number, code: number): boolean {
  if (code !== DOT || at === 0 || at + 1 === text.length) return code === PLUS;
  return isDigit(text.charCodeAt(at - 1)) && isDigit(text.charCodeAt(at + 1));
}

export class TermWeights {
  /** Three numbers for each known word: the halves of its hash, and where its terms start in `lists`. */
  private readonly slots = new Int32Array(3 * SLOTS);
  /** The numbers of each word's terms, and then 0. A part's number is negative. */
  private lists = [0];
  private words = 0;
  private terms = [''];
  private numbers = new Map<string, number>();
  private readonly parts = new Map<string, string[]>();
  private weights = [0];
  /** How often each term has stood in the text that is being added. */
  private repeats = [0];
  private added: number[] = [];

  private numberOf(term: string): number {
    let number = this.numbers.get(term);
    if (number === undefined) {
      this.numbers.set(term, (number = this.terms.push(term) - 1));
      this.weights.push(0);
      this.repeats.push(0);
    }
    return number;
  }

  /** A few thousand parts make up nearly all identifiers. */
  private readonly termsOfPart = (part: string): string[] => {
    const terms = this.parts.get(part) ?? termsOf(part);
    this.parts.set(part, terms);
    return terms;
  };

  private learn(piece: string): number {
    const start = this.lists.length;
    this.words++;
    // A piece of a text keeps all of the text alive, and a piece of this copy does not.
    for (const word of spelledWordsOf(` ${piece}`))
      termsOf(word, this.termsOfPart).forEach((term, at) =>
        this.lists.push(at === 0 ? this.numberOf(term) : -this.numberOf(term)),
      );
    this.lists.push(0);
    return start;
  }

  /** Where the terms of each word of a text start in `lists`. */
  private read(text: string): number[] {
    const { slots } = this;
    const starts: number[] = [];
    for (let at = 0; at < text.length; at++) {
      const start = at;
      let low = SEED;
      let high = 0;
      for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (code < 128 && IS_LETTER[code] === 0 && !mayJoin(text, at, code)) break;
        low = Math.imul(low ^ code, 0x9e3779b1);
        low ^= low >>> 15;
        high = Math.imul(high + low, FACTOR);
      }
      if (at === start) continue;
      let slot = 3 * (low & (SLOTS - 1));
      while (slots[slot + 2] !== 0 && (slots[slot] !== low || slots[slot + 1] !== high))
        slot = (slot + 3) % slots.length;
      if (slots[slot + 2] === 0) slots.set([low, high, this.learn(text.slice(start, at))], slot);
      starts.push(slots[slot + 2]!);
    }
    return starts;
  }

  /** Adds the words of a text. `weightOf` is given their number, and a part gets a share of its word's weight. */
  add(text: string, weightOf: (words: number) => number, partShare: number): void {
    const starts = this.read(foldAccents(text).slice(0, MAX_KNOWN / 4));
    const { lists, weights, repeats, added } = this;
    const weight = weightOf(starts.length);
    for (const start of starts)
      for (let at = start, signed; (signed = lists[at]!) !== 0; at++) {
        const number = Math.abs(signed);
        if (repeats[number]!++ >= MAX_REPEATS) continue;
        if (weights[number] === 0) added.push(number);
        weights[number]! += signed > 0 ? weight : weight * partShare;
      }
    for (const number of added) repeats[number] = 0;
  }

  /** Hands out the terms that were added, and starts afresh. */
  take(visit: (term: string, weight: number) => void): void {
    for (const number of this.added) {
      visit(this.terms[number]!, this.weights[number]!);
      this.weights[number] = 0;
    }
    this.added = [];
    if (Math.max(this.words, this.terms.length) < MAX_KNOWN) return;
    this.slots.fill(0);
    this.parts.clear();
    [this.lists, this.words, this.terms, this.numbers] = [[0], 0, [''], new Map()];
    [this.weights, this.repeats] = [[0], [0]];
  }
}
