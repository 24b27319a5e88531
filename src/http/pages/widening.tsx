// The links that show more of a file than its diff has. They are plain links, so they need no script.
import type { FileDiff } from '../../patch/diff/model.ts';
import type { WideRow } from '../../patch/diff/widen.ts';
import type { Links } from '../links.ts';

/** The steps are few, so that a crawler finds few pages. */
export const CONTEXTS = ['20', '100', 'all'] as const;
export type WideContext = (typeof CONTEXTS)[number];

/** One file of a patch, counted from 1, with more lines around its hunks. Without rows, `refusal` says why. */
export interface Widened {
  file: number;
  context: WideContext;
  rows?: WideRow[];
  refusal?: string;
}

export interface WideningProps {
  links: Links;
  messageId: string;
  file: number;
  /** Undefined while the diff is shown as it was sent. */
  widened: Widened | undefined;
}

/** An added or deleted file is whole in its diff. */
export const canWiden = ({ change, hunks, binary }: FileDiff) =>
  hunks.length > 0 && !binary && change !== 'added' && change !== 'deleted';

export function MoreLines({ links, messageId, file, widened, anchor }: WideningProps & { anchor: string }) {
  const context = CONTEXTS[widened?.rows ? CONTEXTS.indexOf(widened.context) + 1 : 0];
  return context ? (
    <a href={`${links.widened(messageId, file, context)}#${anchor}`} rel="nofollow" title="Show more lines">
      <span aria-hidden="true">↕</span>
      <span class="unseen">Show more lines</span>
    </a>
  ) : null;
}

export function FileLinks({
  links,
  messageId,
  file,
  widened,
  diff,
  anchor,
}: WideningProps & { diff: FileDiff; anchor: string }) {
  const link = (href: string, label: string) => (
    <a href={href} rel="nofollow">
      {label}
    </a>
  );
  if (diff.binary) return null;
  return (
    <p class="file-links">
      {widened?.refusal && <span role="status">{widened.refusal}</span>}
      {widened?.rows && link(`${links.mail(messageId)}#${anchor}`, 'Diff as sent')}
      {canWiden(diff) &&
        widened?.context !== 'all' &&
        link(`${links.widened(messageId, file, 'all')}#${anchor}`, 'Diff in the whole file')}
      {diff.change !== 'added' && link(links.file(messageId, file, 'before'), 'File before')}
      {diff.change !== 'deleted' && link(links.file(messageId, file, 'after'), 'File after')}
    </p>
  );
}
