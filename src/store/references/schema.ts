// What mails say of other mail. It is stored as it was said, and resolved when it is read.

export interface FixRow {
  /** The patch that is the fix. */
  message: number;
  rank: number;
  /** The patch itself, or the reply that gave the trailer. */
  source: number;
  /** The id as it was written. */
  commit_id: string;
  /** Its first digits, which every abbreviation of the commit shares. */
  short_id: string;
  title: string | null;
}

export interface ReferenceTables {
  /** Finds the mails that name something as a prerequisite. Their facts have the details. */
  prerequisites: { name: string; message: number };
  fixes: FixRow;
}
