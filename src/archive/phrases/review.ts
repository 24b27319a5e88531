import type { Confirmation } from '../../assemble/ties.ts';

const CONFIRMATION_TEXTS: Record<Confirmation, string> = {
  maintainer: 'confirmed by a maintainer',
  'long-use': 'confirmed by long use',
  commit: 'confirmed by a landed commit',
  unconfirmed: 'unconfirmed, and not counted',
  rejected: 'rejected by a maintainer, and not counted',
};

/** What a reader must know of who sent a review, or null if the reviewer did. */
export function describeSender({
  fromSender,
  confirmation,
}: {
  fromSender: boolean;
  confirmation?: Confirmation;
}): string | null {
  if (confirmation) return CONFIRMATION_TEXTS[confirmation];
  return fromSender ? null : 'sent by someone else, and not counted';
}
