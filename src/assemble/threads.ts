import { byDate, type MailFacts } from './mail-facts.ts';

export interface ThreadNode {
  mail: MailFacts;
  /** The nearest ancestor that the archive holds. */
  parent: ThreadNode | null;
  children: ThreadNode[];
  /** The earliest mail without a parent among all that are connected to this one. */
  root: MailFacts;
  depth: number;
}

/** Union-find over Message-IDs, including those of mails that never arrived. */
class Connections {
  private readonly leaders = new Map<string, string>();

  leaderOf(id: string): string {
    let leader = id;
    for (let next; (next = this.leaders.get(leader)) !== undefined;) leader = next;
    for (let at = id; at !== leader;) {
      const next = this.leaders.get(at) ?? leader;
      this.leaders.set(at, leader);
      at = next;
    }
    return leader;
  }

  /** Connects two ids, and returns false if they were connected already. */
  join(a: string, b: string): boolean {
    const [leaderA, leaderB] = [this.leaderOf(a), this.leaderOf(b)];
    if (leaderA !== leaderB) this.leaders.set(leaderA, leaderB);
    return leaderA !== leaderB;
  }
}

function linkParents(nodes: ThreadNode[]): void {
  const byMessageId = new Map(nodes.map((node) => [node.mail.messageId, node]));
  const trees = new Connections();
  // The latest mail is linked first, so that the link left out of a cycle is that of its earliest mail.
  for (const node of nodes.toReversed()) {
    const parentId = node.mail.references.findLast((id) => byMessageId.has(id));
    if (parentId !== undefined && trees.join(node.mail.messageId, parentId)) {
      node.parent = byMessageId.get(parentId) ?? null;
    }
  }
  for (const node of nodes) node.parent?.children.push(node);
}

/** Threads a set of mails. Each parent comes before its children in the result. */
export function buildThreads(mails: MailFacts[]): ThreadNode[] {
  const nodes = mails
    .toSorted(byDate)
    .map((mail): ThreadNode => ({ mail, parent: null, children: [], root: mail, depth: 0 }));
  linkParents(nodes);

  const threads = new Connections();
  for (const { messageId, references } of mails) for (const id of references) threads.join(messageId, id);
  const ordered = nodes.filter(({ parent }) => !parent);
  const roots = new Map<string, MailFacts>();
  // The list grows as it is walked: a breadth-first walk needs no stack, however deep the thread.
  for (const node of ordered) {
    const leader = threads.leaderOf(node.mail.messageId);
    node.root = roots.get(leader) ?? node.mail;
    roots.set(leader, node.root);
    node.depth = node.parent ? node.parent.depth + 1 : 0;
    for (const child of node.children) ordered.push(child);
  }
  return ordered;
}

/** The mails of a thread in reading order: each one followed by its replies. */
export function readingOrder(nodes: ThreadNode[]): ThreadNode[] {
  const ordered: ThreadNode[] = [];
  const position = ({ mail }: ThreadNode) => mail.seriesPart?.index ?? -1;
  const waiting = nodes.filter(({ parent }) => !parent).reverse();
  for (let node; (node = waiting.pop());) {
    ordered.push(node);
    // The patches of a series are often sent within one second.
    const children = node.children.toSorted(
      (a, b) => (a.mail.date ?? 0) - (b.mail.date ?? 0) || position(a) - position(b),
    );
    for (const child of children.reverse()) waiting.push(child);
  }
  return ordered;
}
