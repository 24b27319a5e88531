import { DRAFT_FILE } from '../../mail/reply.ts';
import type { Links } from '../links.ts';

export const repairLink = (links: Links, messageId: string) => `${links.mail(messageId)}repair/`;

export const draftLink = (links: Links, messageId: string) => `${links.mail(messageId)}${DRAFT_FILE}`;

export const replyLink = (links: Links, messageId: string) => `${links.mail(messageId)}#reply`;

export const comparisonLink = (links: Links, from: string, to: string) =>
  `${links.series(to)}?${new URLSearchParams({ from }).toString()}#changes`;
