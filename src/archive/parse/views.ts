import { loadCompressed } from '../../store/ingest/raw-mails.ts';
import type { Database } from '../../store/schema.ts';
import { parseViewsLazily } from './lazy-views.ts';
import type { CompressedMail, View, ViewParser, ViewRequest } from './parse-views.ts';

export type { ViewParser };

/** Mail goes to the parser in portions of about this many compressed bytes, which bounds the memory. */
const PORTION_BYTES = 1024 * 1024;

/** Returns a view of each stored mail, by its id. A mail that is gone or cannot be parsed is left out. */
export async function readViews<Request extends ViewRequest>(
  db: Database,
  ids: number[],
  request: Request,
  parser = parseViewsLazily,
): Promise<Map<number, View<Request['view']>>> {
  const views = new Map<number, View<Request['view']>>();
  let portion: CompressedMail[] = [];
  let bytes = 0;
  for (const [at, id] of ids.entries()) {
    const compressed = await loadCompressed(db, id);
    if (compressed) portion.push({ id, compressed });
    bytes += compressed?.length ?? 0;
    if (bytes < PORTION_BYTES && at < ids.length - 1) continue;
    for (const result of await parser(portion, request))
      if ('view' in result) views.set(result.id, result.view as View<Request['view']>);
    [portion, bytes] = [[], 0];
  }
  return views;
}
