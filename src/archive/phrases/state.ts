import type { StateReason } from '../../store/schema.ts';

export const STATE_REASON_TEXTS: Record<StateReason, string> = {
  decision: 'a person set it',
  landed: 'it landed',
  reported: 'a trusted sender reported that it landed',
  'another-landed': 'another mail with this change landed',
  overtaken: 'a later commit did the same job',
  replaced: 'a new version took its place in the series',
  revised: 'a later revision was sent',
  notice: 'it only repeats a patch to say that it was applied',
  'other-project': 'no linked repository ever had the files that it changes',
  ignored: 'its header has "X-Patchwork-Hint: ignore"',
  patches: 'a cover follows its patches',
};
