import { bodyOffset, Header } from '../../mail/header.ts';
import { identifyLists, type ListIdentity } from '../../mail/list-identity.ts';

export interface ScreeningRules {
  /** Only mail of these lists is archived, since a mailbox can also hold private mail. */
  lists: ListIdentity[];
  /** Whether to archive mail that says `X-No-Archive: yes`. */
  keepsNoArchive?: boolean;
}

/** The value may be folded onto the next line. */
const NO_ARCHIVE_FIELD = /(?:^|\n)x-no-archive[ \t]*:(?:[ \t]|\r?\n[ \t])*"?yes\b/i;

function asksNotToBeArchived(raw: Buffer): boolean {
  return NO_ARCHIVE_FIELD.test(raw.toString('latin1', 0, bodyOffset(raw)));
}

/** Returns the lists to archive a followed source's mail under, or the reason to skip it. */
export function screenMail(raw: Buffer, { lists, keepsNoArchive }: ScreeningRules): string[] | string {
  try {
    const found = identifyLists(new Header(raw), lists);
    return typeof found !== 'string' && !keepsNoArchive && asksNotToBeArchived(raw) ? 'no-archive' : found;
  } catch {
    // It cannot be shown to be list mail, so it may be private.
    return 'unreadable-header';
  }
}
