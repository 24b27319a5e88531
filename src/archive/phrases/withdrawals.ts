import { formatCount } from './count.ts';

export const describeHeld = (mails: number) =>
  `the withdrawal of ${formatCount(mails, 'mail')} waits for "patchtrail withdrawals accept" or "patchtrail withdrawals reject"`;
