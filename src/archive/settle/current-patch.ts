import type { MessageRow } from '../../store/schema.ts';

/** Tells whether a mail is a patch that no later mail has replaced in its series. */
export function isCurrentPatch({ row }: { row: MessageRow }): boolean {
  return row.kind === 'patch' && !row.replaced;
}

/** Tells whether a mail is a cover, or a pull request that serves as one. */
export function isCover({ kind, position }: Pick<MessageRow, 'kind' | 'position'>): boolean {
  return kind === 'cover' || position === 0;
}
