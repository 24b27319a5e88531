import { originOf, type MailFacts } from './mail-facts.ts';
import type { SeriesOf } from './review-targets.ts';
import type { ThreadNode } from './threads.ts';

/** A cover can be missing, or be sent under a bare title. Replies to it are then about the patches beside or under it. */
function seriesMailNear({ mail, root, children }: ThreadNode, seriesOf: SeriesOf): MailFacts | undefined {
  if (seriesOf(mail)) return undefined;
  if (mail !== root) return seriesOf(root)?.key;
  const own = children.find((child) => seriesOf(child.mail)?.sender === originOf(mail));
  return mail.kind === 'other' && own ? seriesOf(own.mail)?.key : undefined;
}

/** For each mail in the discussion of another series than its own, the patch or cover that it is about. */
export function findDiscussed(nodes: ThreadNode[], seriesOf: SeriesOf): Map<MailFacts, MailFacts> {
  const discussed = new Map<MailFacts, MailFacts>();
  for (const node of nodes) {
    const above = node.parent?.mail;
    const target = above ? (seriesOf(above) ? above : discussed.get(above)) : seriesMailNear(node, seriesOf);
    if (target && seriesOf(target) !== seriesOf(node.mail)) discussed.set(node.mail, target);
  }
  return discussed;
}
