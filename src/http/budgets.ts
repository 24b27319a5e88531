// What people who are not signed in may spend on costly requests. docs/crawlers.md gives the numbers in words.
import { LRUCache } from 'lru-cache';

interface Limits {
  atOnce: number;
  /** How many seconds of a reading process can be saved up, and how many are gained in each second. */
  seconds: number;
  share: number;
}

const limits = (atOnce: number, seconds: number, share: number): Limits => ({ atOnce, seconds, share });

/** Each kind has its own budget, so that a crawler that follows one kind of link leaves the others usable. */
export const BUDGETS = {
  searches: { client: limits(8, 20, 0.1), all: limits(32, 60, 0.3) },
  /** Feeds, events and git, which tools ask again and again, and may keep open. */
  polling: { client: limits(16, 60, 0.1), all: limits(256, 120, 0.3) },
  searchMboxes: { client: limits(4, 60, 0.1), all: limits(16, 120, 0.2) },
  listMboxes: { client: limits(1, 60, 0.02), all: limits(3, 120, 0.1) },
  analyses: { client: limits(4, 20, 0.05), all: limits(8, 40, 0.15) },
  /** A series page can do without its base, and a crawler visits every one. */
  bases: { client: limits(1, 10, 0.01), all: limits(1, 20, 0.02) },
};

export type BudgetName = keyof typeof BUDGETS;

/** A crawler has no end of addresses. The budget of all holds for those who are forgotten. */
export const MAX_ACCOUNTS = 10_000;
const RETRY_SECONDS = { least: 5, most: 3600 };

class Account {
  running = 0;
  private seconds: number;

  constructor(
    private readonly limits: Limits,
    private updated: number,
  ) {
    this.seconds = limits.seconds;
  }

  /** Work is paid for when it is done, so an account can be in debt. */
  charge(seconds: number, now: number): void {
    const gained = ((now - this.updated) / 1000) * this.limits.share;
    this.seconds = Math.min(this.limits.seconds, this.seconds + gained) - seconds;
    this.updated = now;
  }

  /** In how many seconds to ask again, or 0 if there is room now. */
  wait(now: number): number {
    this.charge(0, now);
    if (this.seconds > 0 && this.running < this.limits.atOnce) return 0;
    const repaid = Math.ceil(-this.seconds / this.limits.share);
    return Math.min(RETRY_SECONDS.most, Math.max(RETRY_SECONDS.least, repaid));
  }
}

export interface Ticket {
  charge(milliseconds: number): void;
  release(): void;
}

export interface Refusal {
  spentBy: 'client' | 'all';
  retrySeconds: number;
}

export class Budgets {
  private readonly ofAll = new Map<BudgetName, Account>();
  private readonly ofClients = new LRUCache<string, Account>({ max: MAX_ACCOUNTS });

  constructor(private readonly clock = () => performance.now()) {}

  /** Without a `client`, only the budget of all applies. */
  take(name: BudgetName, client: string | undefined): Ticket | Refusal {
    const [now, key] = [this.clock(), `${name} ${client}`];
    const all = this.ofAll.get(name) ?? new Account(BUDGETS[name].all, now);
    this.ofAll.set(name, all);
    const own =
      client === undefined ? undefined : (this.ofClients.get(key) ?? new Account(BUDGETS[name].client, now));
    const [ownWait, allWait] = [own?.wait(now) ?? 0, all.wait(now)];
    if (ownWait || allWait)
      return { spentBy: ownWait ? 'client' : 'all', retrySeconds: Math.max(ownWait, allWait) };

    if (own) this.ofClients.set(key, own);
    const accounts = own ? [all, own] : [all];
    for (const account of accounts) account.running++;
    return {
      charge: (milliseconds) => accounts.forEach((each) => each.charge(milliseconds / 1000, this.clock())),
      release: () => accounts.forEach((each) => each.running--),
    };
  }
}
