import { formatCount } from '../../archive/phrases/count.ts';
import type { LineRemark, RemarkRecord, Remarks } from '../../archive/read/remarks.ts';
import type { Links } from '../links.ts';
import { DateTime, PersonLink } from './components.tsx';
import { Prose } from './prose.tsx';

/** A longer remark is a log or a rewrite, which would push the diff out of view. */
const MAX_SHOWN = { LINES: 40, CHARACTERS: 4000 };

export function Remark({
  remark: { messageId, from, date, text },
  links,
}: {
  remark: RemarkRecord;
  links: Links;
}) {
  const lines = text.slice(0, MAX_SHOWN.CHARACTERS).split('\n', MAX_SHOWN.LINES);
  return (
    <div class="remark">
      <p class="remark-head">
        <PersonLink person={from} links={links} />
        <a href={links.mail(messageId)}>
          <DateTime date={date} withTime />
        </a>
        <a href={links.reply(messageId)}>Reply</a>
      </p>
      <Prose lines={lines} />
      {lines.join('\n').length < text.length && <a href={links.mail(messageId)}>Read the rest in the mail</a>}
    </div>
  );
}

export function RemarkCount({
  links,
  messageId,
  remarks,
}: {
  links: Links;
  messageId: string;
  remarks: Remarks;
}) {
  if (remarks.complete && remarks.items.length === 0) return null;
  return (
    <p class="quiet">
      {remarks.complete
        ? `Replies made ${formatCount(remarks.items.length, 'remark')} on the diff.`
        : 'The patch or its discussion is too long to show every remark here.'}{' '}
      The <a href={links.thread(messageId)}>thread</a> has everything that was said.
    </p>
  );
}

/** Remarks on one line, each with the answers to it. */
export function RemarkThreads({ remarks, links }: { remarks: LineRemark[]; links: Links }) {
  return (
    <>
      {remarks.map((first) => (
        <div class="remarks">
          {[first, ...first.replies].map((remark) => (
            <Remark remark={remark} links={links} />
          ))}
        </div>
      ))}
    </>
  );
}
