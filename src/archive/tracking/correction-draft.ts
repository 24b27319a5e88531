import type { CorrectionKind } from '../../store/durable-schema.ts';
import type { MessageRow } from '../../store/schema.ts';

/** What a correction comes to, given what the archive knows now. */
export interface Draft {
  /** The key of the other series, or the full commit id. */
  target: string | null;
  /** The mails that it was said of. */
  named: MessageRow[];
  rows: { message_id: string; kind: CorrectionKind; target: string | null }[];
  /** Why it would change nothing, if that is so. */
  unchanged: string | null;
  /** Runs once the rows are applied. It tells of an effect that the person may not have meant, if there is one. */
  findDoubt?: () => Promise<string | null>;
}
