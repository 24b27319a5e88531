import type { Person } from '../mail/person.ts';

/** The fields that every view of a series starts with. */
export interface SeriesHeading {
  /** The Message-ID of the cover letter or, without one, of the first patch. */
  key: string;
  title: string;
  /** Such as RFC and for-next. */
  prefixes: string[];
  from: Person;
  date: string | null;
  version: number;
  /** How many patches the subjects announce, or null when they are not numbered. */
  total: number | null;
  complete: boolean;
}
