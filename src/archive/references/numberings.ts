// A mail can name a series by the number that a patch tracker gave it. The plug-in for that tracker knows its numbers.
import type { Prerequisite } from '../../patch/prerequisites.ts';
import type { Database } from '../../store/schema.ts';

export interface Numbering {
  /** The Message-ID that a prerequisite in the mail with this id means, if the prerequisite is one of these numbers. */
  find(db: Database, prerequisite: Prerequisite, mail: number): Promise<string | undefined>;
  /** Every number that leads to one of these mails. */
  numbersOf(db: Database, messageIds: string[]): Promise<{ messageId: string; number: number }[]>;
}

const numberings: Numbering[] = [];

export function addNumbering(numbering: Numbering): void {
  numberings.push(numbering);
}

export const findByNumber: Numbering['find'] = async (...asked) =>
  (await Promise.all(numberings.map((each) => each.find(...asked)))).find(Boolean);

export const loadNumbers: Numbering['numbersOf'] = async (...asked) =>
  (await Promise.all(numberings.map((each) => each.numbersOf(...asked)))).flat();
