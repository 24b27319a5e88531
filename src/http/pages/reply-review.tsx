import type { ComponentChildren } from 'preact';
import { describeSender } from '../../archive/phrases/review.ts';
import { isCounted, type ReviewRecord } from '../../archive/read/mail-status.ts';
import type { Verdict } from '../../archive/tracking/confirmations.ts';
import type { Links } from '../links.ts';
import { Badge, PersonLink } from './components.tsx';
import { Field } from './standing.tsx';
import { PostForm, useMayTriage } from './triage/forms.tsx';
import { PATHS } from './triage/viewer.ts';

const BUTTONS: Record<NonNullable<ReviewRecord['confirmation']>, [Verdict, string]> = {
  unconfirmed: ['confirmed', 'Confirm the sender'],
  maintainer: ['auto', 'Take the confirmation back'],
  rejected: ['auto', 'Take the rejection back'],
  'long-use': ['rejected', 'Reject the sender'],
  commit: ['rejected', 'Reject the sender'],
};

interface Props {
  review: ReviewRecord;
  /** The lists of the patch. */
  lists: string[];
  links: Links;
  children?: ComponentChildren;
}

function VerdictForm({ review: { confirmation, source, email, name }, lists }: Props) {
  if (!useMayTriage(lists) || !confirmation) return null;
  const [verdict, label] = BUTTONS[confirmation];
  return (
    <PostForm action={PATHS.confirm} values={{ mail: [source] }} class="inline">
      <input type="hidden" name="reviewer" value={email ?? name ?? ''} />
      <input type="hidden" name="verdict" value={verdict} />
      <button>{label}</button>
    </PostForm>
  );
}

/** A review that a reply gave, with what is known of its sender. */
export function ReplyReview(props: Props) {
  const { review, links, children } = props;
  const remark = describeSender(review);
  return (
    <Field name={review.key}>
      <PersonLink person={review} links={links} /> {children}{' '}
      <a class="quiet" href={links.mail(review.source)}>
        in a reply
        {review.sender && [' from ', <bdi>{review.sender}</bdi>]}
      </a>{' '}
      {remark &&
        (isCounted(review) ? (
          <span class="quiet">{remark}</span>
        ) : (
          <Badge tone="damaged">{remark}</Badge>
        ))}{' '}
      <VerdictForm {...props} />
    </Field>
  );
}
