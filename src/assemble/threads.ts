import { byDate, originOf, type MailFacts } from './mail-facts.ts';
import { UnionFind } from './union-find.ts';

export interface ThreadNode {
  mail: MailFacts;
  /** The nearest ancestor that the archive holds. */
  parent: ThreadNode | null;
  children: ThreadNode[];
  /** The mail that names the thread. */
  root: MailFacts;
  depth: number;
}

/** The ancestors that are missing between a mail and its parent: all of them, if it has no parent. */
export function missingAncestors({ references }: MailFacts, isPresent: (id: string) => boolean): string[] {
  return references.slice(references.findLastIndex(isPresent) + 1);
}

function linkParents(nodes: ThreadNode[], byMessageId: Map<string, ThreadNode>): UnionFind {
  const trees = new UnionFind();
  // The latest mail is linked first, so that the link left out of a cycle is that of its earliest mail.
  for (const node of nodes.toReversed()) {
    const parentId = node.mail.references.findLast((id) => byMessageId.has(id));
    if (parentId !== undefined && trees.join(node.mail.messageId, parentId)) {
      node.parent = byMessageId.get(parentId) ?? null;
    }
  }
  for (const node of nodes) node.parent?.children.push(node);
  return trees;
}

/** A reply whose parent is missing continues a thread. Any other mail without a parent starts one. */
function startsThread({ mail, parent }: ThreadNode): boolean {
  return !parent && (mail.kind !== 'reply' || mail.references.length === 0);
}

/**
 * Joins the trees that refer to the same missing mail, and returns the mail that started each thread. Anyone can
 * write any References, so two trees that were each started are joined only as parts of one sender's series.
 */
function joinAcrossGaps(
  nodes: ThreadNode[],
  threads: UnionFind,
  gapsOf: (node: ThreadNode) => string[],
): Map<string, MailFacts> {
  const starts = nodes.filter(startsThread);
  for (const node of starts)
    for (const id of gapsOf(node)) threads.join(node.mail.messageId, `${id} ${originOf(node.mail)}`);
  const starters = new Map(starts.toReversed().map(({ mail }) => [threads.leaderOf(mail.messageId), mail]));

  // A missing cover belongs to its patches, before any other mail that refers to it.
  const numbered = starts.filter(({ mail }) => mail.seriesPart?.total);
  for (const node of [...numbered, ...starts, ...nodes]) {
    for (const id of gapsOf(node)) {
      const [own, other] = [node.mail.messageId, id].map((each) => starters.get(threads.leaderOf(each)));
      if (own && other) continue;
      threads.join(node.mail.messageId, id);
      const starter = own ?? other;
      if (starter) starters.set(threads.leaderOf(id), starter);
    }
  }
  return starters;
}

/** Threads a set of mails. Each parent comes before its children in the result. */
export function buildThreads(mails: MailFacts[]): ThreadNode[] {
  const nodes = mails
    .toSorted(byDate)
    .map((mail): ThreadNode => ({ mail, parent: null, children: [], root: mail, depth: 0 }));
  const byMessageId = new Map(nodes.map((node) => [node.mail.messageId, node]));
  const threads = linkParents(nodes, byMessageId);
  const roots = joinAcrossGaps(nodes, threads, ({ mail }) =>
    missingAncestors(mail, (id) => byMessageId.has(id)),
  );

  const ordered = nodes.filter(({ parent }) => !parent);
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
  const isRoot = ({ mail, root }: ThreadNode) => Number(mail === root);
  const waiting = nodes
    .filter(({ parent }) => !parent)
    .sort((a, b) => isRoot(b) - isRoot(a))
    .reverse();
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
