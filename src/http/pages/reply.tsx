import { DRAFT_FILE, mailtoLink, sendEmailCommand, type ReplyFields } from '../../mail/reply.ts';
import type { Links } from '../links.ts';

export function Reply({
  links,
  messageId,
  fields,
}: {
  links: Links;
  messageId: string;
  fields: ReplyFields;
}) {
  return (
    <section id="reply">
      <h2>Reply</h2>
      <p>
        <a href={mailtoLink(fields)}>Reply in your mail program</a>, or save{' '}
        <a href={links.draft(messageId)} rel="nofollow">
          {DRAFT_FILE}
        </a>
        , write your answers between its quoted lines, and send it with git:
      </p>
      <pre class="command">{sendEmailCommand(fields)}</pre>
      {fields.to.length === 0 && (
        <p class="notice">This copy of the mail shows no address to answer, so add one yourself.</p>
      )}
    </section>
  );
}
