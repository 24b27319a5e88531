import { printJson, printLines, table } from './terminal.ts';

/** Prints JSON Lines, or a table whose headings are the keys of `columns`. */
export async function printItems<Item>(
  items: Item[],
  { json }: { json?: boolean },
  whenEmpty: string,
  columns: (item: Item) => Record<string, string | number | null>,
): Promise<void> {
  const rows = items.map(columns);
  if (json) for (const item of items) await printJson(item);
  else if (!rows[0]) process.stderr.write(`${whenEmpty}\n`);
  else
    await printLines(
      ...table([
        Object.keys(rows[0]),
        ...rows.map((row) => Object.values(row).map((cell) => String(cell ?? ''))),
      ]),
    );
}
