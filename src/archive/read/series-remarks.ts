// The reviewers' remarks on a series and on its earlier revisions, and what became of each.
import type { Aliases } from '../../assemble/aliases.ts';
import { rowsOf } from '../../patch/diff/rows.ts';
import { ownWords } from '../../patch/remarks/courtesy.ts';
import { findExchanges } from '../../patch/remarks/exchanges.ts';
import { MAX_REMARKS, type PlacedRemark } from '../../patch/remarks/place.ts';
import { topicOf, type Topic } from '../../patch/remarks/touched.ts';
import { toVersion } from '../../patch/remarks/version.ts';
import type { IndexedMail } from '../../store/index/messages.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { loadRepliesAbout } from '../../store/tracking/turns.ts';
import { loadAliases } from '../people/aliases.ts';
import { toIso } from '../phrases/time.ts';
import { ChangeFinder } from './change-finder.ts';
import { Lineage, type Step } from './lineage.ts';
import { readAnalysis } from './mail.ts';
import { RemarkReader, type RemarkRecord } from './remarks.ts';
import { findEarlierRevisions, MAX_REVISIONS } from '../references/successors.ts';
import { loadSeriesMails } from './series-mbox.ts';
import { loadVoices } from './voices.ts';

export const MARKS = ['open', 'answered', 'changed'] as const;
export type Mark = (typeof MARKS)[number];

export interface SeriesRemark extends RemarkRecord {
  /** `changed` comes before `answered`. */
  mark: Mark;
  /** The first revision that changed what it is about. `patch` is null if that revision dropped the patch. */
  changedIn: { key: string; version: number; patch: string | null } | null;
  /** The patch or cover that it was made on. */
  on: { messageId: string; title: string; version: number; position: number; landed: boolean };
  topic: Topic;
  /** The last lines that it quotes. */
  quote: string[];
  /** These are null unless the topic is `diff`, and are as in `LineRemark`. */
  path: string | null;
  row: number | null;
  oldLine: number | null;
  newLine: number | null;
  replies: RemarkRecord[];
}

export interface EarlierRemark extends SeriesRemark {
  /** The Message-ID of the patch or cover of this series that its own has become, if there is one. */
  current: string | null;
  /** True if this series still has what it is about, unchanged. */
  untouched: boolean;
}

export interface SeriesRemarks {
  key: string;
  /** By patch, and within a patch from the top to the end. */
  items: SeriesRemark[];
  /** Those on earlier revisions, from the previous one back to the first. */
  earlier: EarlierRemark[];
  /** False if a limit was reached. Remarks may then be missing, or be marked as open in error. */
  complete: boolean;
}

const QUOTE = { LINES: 3, CHARACTERS: 200 };

/** One answer can stand under every remark, so this bounds the size of the result. The mail has the rest. */
const MAX_TEXT = { CHARACTERS: 4000, REPLIES: 20 };

function textOf(lines: string[]): string {
  const text = ownWords(lines).join('\n');
  return text.length > MAX_TEXT.CHARACTERS ? `${text.slice(0, MAX_TEXT.CHARACTERS)}…` : text;
}

class Tracer {
  private isCut = false;
  private remarksLeft = MAX_REMARKS;
  private readonly changes: ChangeFinder;
  private readonly reader: RemarkReader;
  private readonly db: Database;
  private readonly lineage: Lineage;
  private readonly aliases: Aliases;

  constructor(db: Database, lineage: Lineage, aliases: Aliases) {
    this.db = db;
    this.lineage = lineage;
    this.aliases = aliases;
    this.reader = new RemarkReader(db);
    this.changes = new ChangeFinder(lineage);
  }

  get complete(): boolean {
    return !this.isCut && this.changes.complete && this.lineage.complete;
  }

  /** The remarks on one mail, as they stand in the series `shown`. */
  private async readMail(mail: IndexedMail, shown: number): Promise<EarlierRemark[]> {
    const analysis = await readAnalysis(this.db, mail.row.id);
    const { remarks, mails, complete } = await this.reader.readAll(mail.row, analysis);
    const speaking = new Set(remarks.flatMap(({ reply }) => mails.get(reply.messageId) ?? []));
    const voices = await loadVoices(this.db, this.aliases, mail, [...speaking]);
    const all = findExchanges(remarks, ({ messageId }) => voices.get(messageId));
    const exchanges = all.slice(0, this.remarksLeft);
    this.remarksLeft -= exchanges.length;
    this.isCut ||= !complete || exchanges.length < all.length;
    if (exchanges.length === 0) return [];

    const version = toVersion(analysis);
    const steps = await this.changes.stepsFrom(mail);
    const changes = await this.changes.find(
      mail,
      version,
      exchanges.map(({ remark }) => remark),
      steps,
    );
    const arrival = steps.findLastIndex((step) => step.mail?.row.series === shown);
    const files = (analysis.patch?.files ?? []).map((file) => ({ path: file.path, rows: rowsOf(file) }));
    const toRecord = ({ reply: { messageId }, lines }: PlacedRemark): RemarkRecord => {
      const facts = mails.get(messageId)?.facts;
      const from = facts?.from ?? { name: null, email: null };
      return { messageId, from, date: toIso(facts?.date ?? null), text: textOf(lines) };
    };
    const records = new Map(remarks.map((remark) => [remark, toRecord(remark)]));
    const recordOf = (remark: PlacedRemark) => records.get(remark) ?? toRecord(remark);
    const { row, facts } = mail;
    const on = {
      messageId: row.message_id,
      title: facts.seriesPart?.title ?? '',
      version: row.version ?? 1,
      position: row.position ?? 1,
      landed: row.state === 'accepted',
    };
    return exchanges
      .sort(
        ({ remark: { place: a } }, { remark: { place: b } }) =>
          (a?.file ?? -1) - (b?.file ?? -1) || (a?.row ?? 0) - (b?.row ?? 0),
      )
      .map(({ remark, replies, isAnswered }) => {
        const { at: changedAt = Infinity, touch } = changes.get(remark) ?? {};
        // An answer is surer than a change that may be about something else.
        const step = isAnswered && touch === 'elsewhere' ? undefined : steps[changedAt];
        const file = remark.place && files[remark.place.file];
        const line = file?.rows[remark.place?.row ?? -1];
        return {
          ...recordOf(remark),
          mark: step ? 'changed' : isAnswered ? 'answered' : 'open',
          changedIn: step ? describeStep(step) : null,
          on,
          topic: topicOf(remark, version),
          quote: remark.quote.slice(-QUOTE.LINES).map(({ text }) => text.slice(0, QUOTE.CHARACTERS)),
          path: file?.path ?? null,
          row: remark.place?.row ?? null,
          oldLine: line?.oldLine ?? null,
          newLine: line?.newLine ?? null,
          replies: replies.slice(0, MAX_TEXT.REPLIES).map(recordOf),
          current: steps[arrival]?.mail?.row.message_id ?? null,
          untouched: arrival >= 0 && changedAt > arrival,
        };
      });
  }

  private async leadsTo(mail: IndexedMail, { id }: MessageRow): Promise<boolean> {
    return (
      mail.row.id === id || (await this.changes.stepsFrom(mail)).some((step) => step.mail?.row.id === id)
    );
  }

  async read(series: number, shown: number, only?: MessageRow): Promise<EarlierRemark[]> {
    const mails = await this.lineage.mailsOf(series);
    const replies = await loadRepliesAbout(
      this.db,
      mails.map(({ row }) => row.id),
    );
    const discussed = new Set(replies.map(({ about }) => about));
    const remarks: EarlierRemark[] = [];
    for (const mail of mails.filter(({ row }) => discussed.has(row.id))) {
      if (this.reader.isSpent || this.remarksLeft === 0) this.isCut = true;
      else if (!only || (await this.leadsTo(mail, only))) remarks.push(...(await this.readMail(mail, shown)));
    }
    return remarks;
  }
}

function describeStep({ revision, mail }: Step): SeriesRemark['changedIn'] {
  const version = revision.facts.seriesPart?.version ?? revision.row.version ?? 1;
  return { key: revision.row.message_id, version, patch: mail?.row.message_id ?? null };
}

/** `row` is any mail of the series. With `only`, just the remarks on that patch and its earlier versions are read. */
export async function readSeriesRemarks(
  db: Database,
  row: MessageRow,
  only?: MessageRow,
): Promise<SeriesRemarks> {
  const [first] = await loadSeriesMails(db, row);
  const series = first?.row.series ?? row.id;
  const revisions = await findEarlierRevisions(db, series);
  const lineage = new Lineage(db, new Map(revisions.map((id, at) => [id, revisions[at - 1] ?? series])));
  const tracer = new Tracer(db, lineage, await loadAliases(db));
  const key = (await lineage.mailsOf(series)).find((mail) => mail.row.id === series)?.row.message_id;
  const own = await tracer.read(series, series, only);
  const earlier: EarlierRemark[] = [];
  for (const id of revisions) earlier.push(...(await tracer.read(id, series, only)));
  return {
    key: key ?? row.message_id,
    items: own.map(({ current: _current, untouched: _untouched, ...remark }) => remark),
    earlier,
    complete: tracer.complete && revisions.length < MAX_REVISIONS - 1,
  };
}
