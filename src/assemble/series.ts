import { byDate, senderOf, type ProposalPost } from './post.ts';

/** Patches that were sent as one piece of work. A patch sent alone is a series of one. */
export class Series {
  /** The mails as first sent, by position; the cover is at 0. */
  readonly positions = new Map<number, ProposalPost>();
  /** Later versions of single patches, with the position that each takes over. */
  readonly replacements: { position: number; post: ProposalPost }[] = [];
  readonly sender: string;
  readonly total: number | null;
  version: number | null = null;
  start = Infinity;
  end = -Infinity;

  /** `answers` is the nearest patch or cover above the first mail. */
  constructor(
    readonly first: ProposalPost,
    readonly answers: ProposalPost | null,
  ) {
    this.sender = senderOf(first);
    this.total = first.proposal.total;
    this.add(first);
  }

  add(post: ProposalPost): void {
    this.positions.set(positionOf(post), post);
    this.version =
      post.kind === 'cover'
        ? (post.proposal.version ?? this.version)
        : (this.version ?? post.proposal.version);
    this.start = Math.min(this.start, post.date ?? 0);
    this.end = Math.max(this.end, post.date ?? 0);
  }

  get cover(): ProposalPost | undefined {
    return this.positions.get(0);
  }

  /** The cover, else the first patch. It never moves to a replacement. */
  get key(): ProposalPost {
    return this.positions.get(Math.min(...this.positions.keys())) ?? this.first;
  }

  get isComplete(): boolean {
    if (this.total === null) return this.positions.size > (this.cover ? 1 : 0);
    // A lone "[PATCH 3/2]" does not make up for a missing 1/2.
    const total = this.total;
    return [...this.positions.keys()].filter((at) => at >= 1 && at <= total).length === total;
  }

  /** The mail that stands at each position now, in order. */
  current(): Map<number, ProposalPost> {
    const current = new Map([...this.positions].sort(([a], [b]) => a - b));
    for (const { position, post } of this.replacements.toSorted((a, b) => byDate(a.post, b.post))) {
      current.set(position, post);
    }
    return current;
  }
}

export function positionOf({ kind, proposal }: ProposalPost): number {
  return kind === 'cover' ? 0 : proposal.index || 1;
}
