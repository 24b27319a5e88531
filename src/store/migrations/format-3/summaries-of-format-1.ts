import { sql } from 'kysely';
import { insertRows } from '../../chunks.ts';
import type { Database } from '../../schema.ts';

const MAILS_PER_PAGE = 2000;

interface StoredFacts {
  subject: string | null;
  from: { name: string | null; email: string | null };
}

const cut = (text: string, length = 255) => Array.from(text).slice(0, length).join('');

/** A step must not change with the product, so this is Patchwork's name of a mail as format 3 began with it. */
function nameOf(subject: string) {
  const [, tags = '', title = ''] =
    /^(?:(?:re|fwd?)[:\s]\s*)*((?:\[[^\]]*\]\s*)*)(.*)$/is.exec(cut(subject, 1000)) ?? [];
  const prefixes = [...tags.matchAll(/\[([^\]]*)\]/g)]
    .flatMap(([, tag = '']) => tag.split(/[,\s]+/))
    .filter((word) => !/^(?:patch)?$/i.test(word));
  const name = `${prefixes.length > 0 ? `[${prefixes.join()}] ` : ''}${title}`.trim();
  return { name: cut(name) || '(no subject)', title: cut(title) };
}

/** Gives the mail that format 1 indexed as much of a summary as its facts hold. The rest comes when it is read again. */
export async function summariseFromFacts(db: Database): Promise<void> {
  for (let after: number | undefined = 0; after !== undefined;) {
    const { rows }: { rows: { id: number; json: string }[] } = await sql<{
      id: number;
      json: string;
    }>`select id, json from facts
      where id > ${after} and not exists (select 1 from patchwork_mails where message = facts.id)
      order by id limit ${MAILS_PER_PAGE}`.execute(db);
    const summaries = rows.map(({ id, json }) => {
      const { subject, from } = JSON.parse(json) as StoredFacts;
      return { message: id, ...nameOf(subject ?? ''), sender_name: from.name, sender_address: from.email };
    });
    // The core's schema does not know a plug-in's tables.
    await insertRows(db, 'patchwork_mails' as never, summaries as never[]);
    after = rows.at(-1)?.id;
  }
}
