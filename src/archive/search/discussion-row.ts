import { shortCommitId } from '../phrases/commit.ts';
import { formatCount } from '../phrases/count.ts';
import { inline, nameOf } from '../phrases/lines.ts';
import type { Discussion } from './discussions.ts';

/** What a list of discussions says under each one's title. */
export function describeDiscussion({ named, mails, lastActivity, outcome }: Discussion): string {
  const result = outcome?.commit ? `${outcome.state} as ${shortCommitId(outcome.commit)}` : outcome?.state;
  return [lastActivity?.slice(0, 10), formatCount(mails, 'mail'), result, named.map(nameOf).join(', ')]
    .filter(Boolean)
    .join(' · ');
}

export function describeLikeness(patch: {
  subject: string | null;
  similarity: number;
  sharedFiles: number;
  state: string | null;
}): string {
  return `${inline(patch.subject)}: ${patch.state}, with ${patch.similarity}% of the changed lines and ${formatCount(patch.sharedFiles, 'file')} in common`;
}
