import { setImmediate as nextTurn } from 'node:timers/promises';
import { asError } from 'catch-unknown';

type Fields = Record<string, unknown>;

/**
 * Computes the fields of several items, one field for all of them before the next. The code for one field then stays in
 * the processor's caches, which the whole parser is too large for.
 */
export class Stages<Item extends { id: number }> {
  private readonly stages: [string, (item: never) => unknown][] = [];

  private constructor(private readonly items: Item[]) {}

  static of<Item extends { id: number }>(items: Item[]): Stages<Item> {
    return new Stages(items);
  }

  add<Name extends string, Value>(name: Name, compute: (item: Item) => Value | Promise<Value>) {
    this.stages.push([name, compute]);
    return this as unknown as Stages<Item & Record<Name, Value>>;
  }

  /** Gives the wanted fields of each item, or the reason why one of its stages threw. */
  async run<Name extends keyof Item>(wanted: Name[], beginStep?: (at: number) => void) {
    const reasons = new Map<number, string>();
    for (const [name, compute] of this.stages) {
      // The pause lets a parsing process send its last result and receive its next batch.
      await nextTurn();
      for (let at = 0; at < this.items.length; at++) {
        if (reasons.has(at)) continue;
        beginStep?.(at);
        try {
          const item = this.items[at] as Fields;
          const value = compute(item as never);
          item[name] = value instanceof Promise ? await value : value;
        } catch (error) {
          reasons.set(at, asError(error).message);
        }
      }
    }
    return this.items.map((item, at) => {
      const reason = reasons.get(at);
      if (reason !== undefined) return { id: item.id, reason };
      const result = { id: item.id } as Pick<Item, Name | 'id'>;
      for (const name of wanted) result[name] = item[name];
      return result;
    });
  }
}
