import { formatLocation } from '../../query/location.ts';
import { shortCommitId } from '../phrases/commit.ts';
import { dayOf, idOf, indented, inline, nameOf, personOf } from '../phrases/lines.ts';
import { discussionLines, type Asking } from '../read/discussion-lines.ts';
import { describeEvidence, describeLines } from '../read/landing-phrases.ts';
import { remarkLines } from '../read/remark-lines.ts';
import type { Lead } from './lookalikes.ts';
import type { Why } from './why.ts';

export const GUESS =
  'This is a guess: these patches add the same lines, but none is known to have become the commit.';

const section = (heading: string, lines: string[]) => (lines.length > 0 ? ['', heading, ...lines] : []);

function briefOf({ commit, title, messageId }: Why['others' | 'passed'][number]): string {
  return `${shortCommitId(commit)} ${inline(title)}${messageId ? ` ${idOf(messageId)}` : ''}`;
}

/** `linkTo` gives the address of a mail's page, where there is one. */
export function whyLines(why: Why, asking: Asking, linkTo?: (messageId: string) => string): string[] {
  const { location, messageId, evidence, similarity, edits } = why;
  const numbered = location?.text
    ?.map((text, at) => `${location.first + at} ${text.slice(0, 300)}`)
    .join('\n');
  const link = (id: string) => (linkTo ? [linkTo(id)] : []);
  const leadLine = (lead: Lead) =>
    [
      `- ${dayOf(lead.date)} v${lead.version} ${inline(lead.title)}, by ${nameOf(lead.from)}, ${lead.state} ${idOf(lead.messageId)}`,
      ...link(lead.messageId),
    ].join(' ');
  return [
    ...(location ? [inline(formatLocation(location)), ...(numbered ? indented(numbered) : []), ''] : []),
    `Commit ${shortCommitId(why.commit)} ${inline(why.title)}`,
    `By ${personOf(why.author)}, committed ${dayOf(why.date)}`,
    ...(why.others.length > 0 ? [`It wrote line ${describeLines(why.lines)}`] : []),
    ...(why.revertedBy ? [`Reverted by ${shortCommitId(why.revertedBy)}`] : []),
    ...(messageId && evidence
      ? [
          `Patch ${idOf(messageId)} (${describeEvidence({ evidence, similarity: similarity ?? 0 })})`,
          ...link(messageId),
        ]
      : ['No mail in the archive matches this commit.']),
    ...why.reviewers.map((reviewer) => `${inline(reviewer.key)}: ${personOf(reviewer)}`),
    ...section('Its message:', why.message ? indented(why.message) : []),
    ...section(
      'Looked through:',
      why.passed.map((each) => `- ${each.how} by ${briefOf(each)}`),
    ),
    ...section(
      'The other lines:',
      why.others.map((each) => `- ${describeLines(each.lines)}: ${briefOf(each)}`),
    ),
    ...section(GUESS, why.guesses.map(leadLine)),
    ...section(
      'Revisions:',
      why.revisions.length > 1
        ? why.revisions.map(
            (each) => `- ${dayOf(each.date)} v${each.version}, ${each.state} ${idOf(each.messageId)}`,
          )
        : [],
    ),
    ...section('Remarks on these lines:', why.remarks.flatMap(remarkLines)),
    ...section(
      'What the maintainer changed (- only in the mail, + only in the commit):',
      edits ? indented(edits) : [],
    ),
    ...section(
      'Later fixes:',
      why.fixedBy.map(
        (fix) =>
          `- ${dayOf(fix.date)} ${fix.commit ? shortCommitId(fix.commit) : `proposed, ${fix.state}:`} ${inline(fix.title)} ${idOf(fix.messageId)}`,
      ),
    ),
    ...section('Other patches that name this commit:', why.namedBy.map(leadLine)),
    ...section('Discussion:', discussionLines(why.discussion, asking)),
  ];
}
