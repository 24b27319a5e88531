/** Sorts strings into groups that only ever merge. */
export class UnionFind {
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
