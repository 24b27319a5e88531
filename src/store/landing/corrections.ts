import { inChunks } from '../chunks.ts';
import type { Database } from '../schema.ts';

/**
 * Loads what maintainers have said of the landings of these mails, or in these commits. A row has the commit that
 * it names if a repository of the mail's lists holds that, and comes once for each such repository.
 */
export function loadLandingCorrections(
  db: Database,
  by: { messages: Iterable<number> } | { commits: Iterable<number> },
) {
  const [column, ids] =
    'messages' in by ? (['messages.id', by.messages] as const) : (['commits.id', by.commits] as const);
  return inChunks(new Set(ids), (chunk) =>
    db
      .selectFrom('corrections')
      .innerJoin('messages', 'messages.message_id', 'corrections.message_id')
      .leftJoin('commits', (join) =>
        join
          .onRef('commits.hash', '=', 'corrections.target')
          .on((eb) =>
            eb.exists(
              eb
                .selectFrom('repositories')
                .innerJoin('message_lists', 'message_lists.list', 'repositories.list')
                .select('repositories.id')
                .whereRef('repositories.id', '=', 'commits.repository')
                .whereRef('message_lists.message', '=', 'messages.id'),
            ),
          ),
      )
      .select(['corrections.kind', 'target', 'commits.id as commit_id', 'committed'])
      .select([
        'messages.id as message',
        'messages.kind as mailKind',
        'messages.message_id',
        'date',
        'sender',
        'series',
      ])
      .where('is_latest', '=', 1)
      .where('corrections.kind', 'in', ['landed', 'not-landed'])
      .where('messages.kind', 'in', ['patch', 'pull'])
      .where(column, 'in', chunk),
  );
}

export type LandingCorrection = Awaited<ReturnType<typeof loadLandingCorrections>>[number];
