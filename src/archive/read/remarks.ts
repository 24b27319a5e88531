import { group, sum } from 'd3-array';
import { buildThreads, readingOrder } from '../../assemble/threads.ts';
import type { Person } from '../../mail/person.ts';
import type { Analysis } from '../../patch/analyse.ts';
import { rowsOf, type DiffRow } from '../../patch/diff/rows.ts';
import { MAX_REMARKS, placeRemarks, type PlacedRemark, type Reply } from '../../patch/remarks/place.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import { loadMails } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { NotFound } from '../errors.ts';
import { readAnalysis } from './mail.ts';
import { toIso } from '../phrases/time.ts';

export interface RemarkRecord {
  /** The Message-ID of the reply that has it. */
  messageId: string;
  from: Person;
  date: string | null;
  text: string;
}

/** A remark on a line of a diff, with the answers to it. Both line numbers are null on a header. */
export interface LineRemark extends RemarkRecord, Omit<DiffRow, 'text'> {
  /** The index of the file in the patch. */
  file: number;
  path: string;
  /** The index among the file's hunk headers and lines, or -1 for the file's header. */
  row: number;
  line: string | null;
  replies: RemarkRecord[];
}

export interface Remarks {
  items: LineRemark[];
  /** False if the discussion is over a limit, so that later remarks are only in the thread. */
  complete: boolean;
}

/** One request reads at most this much of a discussion, since each reply is parsed again. */
const MAX_READ = { THREAD_MAILS: 20_000, REPLIES: 300, CHARACTERS: 10_000_000 };
/** The patches count too, but for less, so that one large patch does not use up what its replies need. */
const PATCH_DISCOUNT = 4;
/** A longer patch is generated or imported code, whose index would cost more than the rest of its page. */
const MAX_PATCH_LINES = 100_000;

/** The replies to each patch of a thread, in reading order, by the patch's id. */
async function loadDiscussions(db: Database, thread: number) {
  const stored = await loadMails(db, 'thread', [thread]);
  // A reply that brings a new patch is a series of its own, and still answers what it quotes.
  const about = new Map(
    stored.map(({ row, facts }) => [
      row.id,
      row.series === null || facts.seriesPart?.sentAsReply ? row.about : null,
    ]),
  );
  const nodes = readingOrder(buildThreads(stored.map(({ facts }) => facts)));
  return {
    replies: group(nodes, ({ mail }) => about.get(mail.id)),
    mails: new Map(stored.map((mail) => [mail.row.message_id, mail])),
  };
}

/** Reads the remarks on patches. All patches that one reader is asked about share its limits. */
export class RemarkReader {
  private readonly threads = new Map<number, Awaited<ReturnType<typeof loadDiscussions>>>();
  private readonly left = { ...MAX_READ };
  private readonly db: Database;

  constructor(db: Database) {
    this.db = db;
  }

  /** Whether a limit has been reached, so that asking about more patches gives nothing. */
  get isSpent(): boolean {
    return Object.values(this.left).some((left) => left <= 0);
  }

  private async loadThread(thread: number) {
    const discussions = await loadDiscussions(this.db, thread);
    this.threads.set(thread, discussions);
    this.left.THREAD_MAILS -= discussions.mails.size;
    return discussions;
  }

  /** Every remark, placed or not. */
  async readAll(row: MessageRow, { sections }: Analysis) {
    const discussions = this.threads.get(row.thread) ?? (await this.loadThread(row.thread));
    const nodes = discussions.replies.get(row.id) ?? [];
    this.left.CHARACTERS -=
      nodes.length > 0 ? sum(sections, ({ bytes }) => bytes.length) / PATCH_DISCOUNT : 0;
    const replies: Reply[] = [];
    const isTooLong = sum(sections, ({ lines }) => lines.length) > MAX_PATCH_LINES;
    for (const { mail, parent } of isTooLong ? [] : nodes) {
      if (this.left.REPLIES-- <= 0 || this.left.CHARACTERS <= 0) break;
      const { sections: texts } = await readAnalysis(this.db, mail.id);
      for (const { bytes } of texts) this.left.CHARACTERS -= bytes.length;
      const lines = texts[0]?.lines.slice(0, mail.seriesPart && texts[0].files[0]?.start) ?? [];
      replies.push({ messageId: mail.messageId, parent: parent?.mail.messageId ?? null, lines });
    }
    const remarks = placeRemarks(sections, replies);
    const { mails } = discussions;
    return { remarks, mails, complete: replies.length === nodes.length && remarks.length < MAX_REMARKS };
  }

  /** The remarks that have a place in the diff, from its top to its end. */
  async read(row: MessageRow, analysis: Analysis): Promise<Remarks> {
    const files = analysis.patch?.files ?? [];
    if (files.length === 0) return { items: [], complete: true };
    const { remarks, mails, complete } = await this.readAll(row, analysis);
    const rows = new Map<number, DiffRow[]>();
    const itemOf = new Map<PlacedRemark | null, LineRemark>();
    for (const remark of remarks) {
      const { place, reply, answers, lines } = remark;
      const [mail, file] = [mails.get(reply.messageId)?.facts, place && files[place.file]];
      if (!place || !mail || !file) continue;
      const record = {
        messageId: mail.messageId,
        from: mail.from,
        date: toIso(mail.date),
        text: lines.join('\n'),
      };
      const answered = itemOf.get(answers);
      answered?.replies.push(record);
      if (!rows.has(place.file)) rows.set(place.file, rowsOf(file));
      const { text: line = null, oldLine = null, newLine = null } = rows.get(place.file)?.[place.row] ?? {};
      itemOf.set(
        remark,
        answered ?? { ...record, ...place, path: file.path, line, oldLine, newLine, replies: [] },
      );
    }
    return {
      items: [...new Set(itemOf.values())].sort((a, b) => a.file - b.file || a.row - b.row),
      complete,
    };
  }
}

export async function readRemarksOn({ read: db }: Store, { row }: { row: MessageRow }): Promise<Remarks> {
  const analysis = await readAnalysis(db, row.id);
  if (!analysis.patch)
    throw new NotFound(
      `<${row.message_id}> has no diff: expected a patch, got a mail of the kind "${row.kind}"`,
    );
  return new RemarkReader(db).read(row, analysis);
}
