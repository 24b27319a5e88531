// The answers that can be large or that parse mail. The server runs them in its reading processes.
import { readRaw } from '../../archive/read/mail.ts';
import { addReads } from '../../http/reads.ts';
import { readAllFields } from '../../mail/header.ts';
import { analyse } from '../../patch/analyse.ts';
import type { Store } from '../../store/dialect/dialect.ts';
import type { Database } from '../../store/schema.ts';
import { contentOf, diffOf, parseName } from '../mail/summary.ts';
import { seriesKeyOf } from '../model/ids.ts';
import { readPatchworkMboxPortion } from '../model/mbox.ts';
import type { ProjectMail } from '../model/project-mail.ts';
import {
  findProjectMail,
  listComments,
  listProjectMails,
  listSenders,
  withMembers,
  withProjectFields,
  withTracking,
  type Listing,
  type ProjectMailKind,
} from '../model/read.ts';
import { readPatchworkBundles } from './bundle-reads.ts';
import { loadEmbedder, type Embedder } from './embedded.ts';
import { readEvents } from './event-reads.ts';
import { pageOf, type PageRequest } from './paging.ts';
import { found, type ApiRoot } from './route.ts';

const rowsOf = (projectMails: ProjectMail[]) => projectMails.map(({ row }) => row);

function toSubmission(embed: Embedder, { row, list }: ProjectMail) {
  const mail = embed.mail(row, list);
  const series = embed.series(row, list);
  return {
    ...mail,
    project: embed.project(list),
    submitter: embed.person(row),
    series: series ? [series] : [],
    ...embed.since(1.1, { comments: `${mail.url}comments/` }),
  };
}

async function toPatches(db: Database, root: ApiRoot, projectMails: ProjectMail[]) {
  const patches = await withTracking(db, projectMails);
  const embed = await loadEmbedder(db, root, {
    mails: rowsOf([...projectMails, ...patches.flatMap(({ related }) => related)]),
  });
  return patches.map(({ row, list, projectFields, commitRef, delegate, check, related }) => {
    const submission = toSubmission(embed, { row, list });
    const summary = embed.directory.summaries.get(row.id);
    return {
      ...submission,
      commit_ref: commitRef,
      pull_url: projectFields.pull_url ?? summary?.pull_url ?? null,
      state: row.state,
      archived: !!projectFields.archived,
      hash: summary?.hash ?? null,
      delegate: embed.user(delegate),
      check,
      checks: `${submission.url}checks/`,
      tags: {},
      ...embed.since(1.2, { related: related.map((other) => embed.mail(other.row, other.list)) }),
    };
  });
}

async function toCovers(db: Database, root: ApiRoot, projectMails: ProjectMail[]) {
  const embed = await loadEmbedder(db, root, { mails: rowsOf(projectMails) });
  return projectMails.map((projectMail) => {
    const { mbox, ...cover } = toSubmission(embed, projectMail);
    return { ...cover, ...embed.since(1.1, { mbox }) };
  });
}

async function toSeries(db: Database, root: ApiRoot, projectMails: ProjectMail[]) {
  const all = await withMembers(db, projectMails);
  const mails = all.flatMap(({ row, cover, patches }) => [row, cover ?? row, ...patches]);
  const embed = await loadEmbedder(db, root, { mails });
  return all.map(({ row, list, cover, patches, total, isComplete }) => ({
    ...embed.series(row, list),
    project: embed.project(list),
    submitter: embed.person(embed.directory.keyMails.get(seriesKeyOf(row)) ?? row),
    total,
    received_total: patches.length,
    received_all: isComplete,
    cover_letter: cover ? embed.mail(cover, list) : null,
    patches: patches.map((patch) => embed.mail(patch, list)),
  }));
}

const SHAPES = { patch: toPatches, cover: toCovers, series: toSeries };

async function readText(db: Database, { row }: ProjectMail, isPatch: boolean) {
  const raw = await readRaw(db, row.id);
  const analysis = await analyse(raw);
  // The specification allows no empty text.
  return { analysis, headers: readAllFields(raw), content: contentOf(analysis, isPatch) || '\n' };
}

async function readDetail(db: Database, root: ApiRoot, kind: ProjectMailKind, id: number) {
  const projectMail = found(await findProjectMail(db, kind, id));
  const [shape] = await SHAPES[kind](db, root, [projectMail]);
  if (kind === 'series') return shape;
  const { analysis, ...text } = await readText(db, projectMail, kind === 'patch');
  const { prefixes } = parseName(analysis.mail.subject, projectMail.list);
  return { ...shape, ...text, ...(kind === 'patch' && { diff: diffOf(analysis), prefixes }) };
}

export interface OfParent {
  root: ApiRoot;
  parent: ProjectMail;
}

async function toComments(db: Database, { root, parent }: OfParent, comments: ProjectMail[]) {
  const embed = await loadEmbedder(db, root, { mails: rowsOf([parent, ...comments]) });
  const items = [];
  for (const { row, list, projectFields } of await withProjectFields(db, comments)) {
    const { analysis, ...text } = await readText(db, { row, list }, false);
    items.push({
      ...embed.comment(row, parent.row, list),
      subject: analysis.mail.subject ?? '',
      submitter: embed.person(row),
      ...text,
      ...embed.since(1.3, { addressed: projectFields.addressed === null ? null : !!projectFields.addressed }),
    });
  }
  return items;
}

async function readComments(db: Database, options: OfParent & PageRequest) {
  const comments = await listComments(db, options.parent);
  const embed = await loadEmbedder(db, options.root, { mails: rowsOf(comments) });
  const { items, ...page } = pageOf(comments, options, {
    searched: ({ row, list }) => [embed.nameOf(row, list).name, embed.person(row).name, row.sender],
    defaultOrder: ({ row }) => [row.date, row.message_id],
    orders: {
      id: ({ row, list }) => embed.directory.idOf('comment', row.message_id, list) ?? 0,
      subject: ({ row, list }) => embed.nameOf(row, list).name,
      date: ({ row }) => row.date,
      submitter: ({ row }) => embed.person(row).id,
    },
  });
  return { ...page, items: await toComments(db, options, items) };
}

export async function toPeople(db: Database, root: ApiRoot, senders: string[]) {
  const embed = await loadEmbedder(db, root, { senders });
  const users = [...embed.directory.users.values()];
  return senders.map((sender) => ({
    ...embed.person({ sender }),
    user: embed.user(users.find(({ email }) => email?.toLowerCase() === sender)?.name),
  }));
}

/** Runs a read on one snapshot, so that a page and its count agree while mail arrives. */
const consistent =
  <Options, Value>(read: (db: Database, options: Options) => Promise<Value>) =>
  (store: Store, options: Options) =>
    store.snapshot((db) => read(db, options));

const PATCHWORK_READS = {
  patchworkBundles: readPatchworkBundles,
  patchworkEvents: consistent(readEvents),
  patchworkList: consistent(
    async (db, { root, kind, listing }: { root: ApiRoot; kind: ProjectMailKind; listing: Listing }) => {
      const { projectMails, ...page } = await listProjectMails(db, kind, listing);
      return { ...page, items: (await SHAPES[kind](db, root, projectMails)) as object[] };
    },
  ),
  patchworkDetail: consistent(
    (db, { root, kind, id }: { root: ApiRoot; kind: ProjectMailKind; id: number }) =>
      readDetail(db, root, kind, id),
  ),
  patchworkComments: consistent(readComments),
  patchworkComment: consistent(
    async (db, options: OfParent & { comment: ProjectMail }) =>
      (await toComments(db, options, [options.comment]))[0],
  ),
  patchworkPeople: consistent(async (db, { root, listing }: { root: ApiRoot; listing: Listing }) => {
    const { senders, ...page } = await listSenders(db, listing);
    return { ...page, items: await toPeople(db, root, senders) };
  }),
};

type PatchworkReads = typeof PATCHWORK_READS;
declare module '../../http/reads.ts' {
  interface AllReads extends PatchworkReads {}
}

// Every mbox of a list's patches, a bundle's too, then carries the ids that Patchwork's clients expect.
addReads({ ...PATCHWORK_READS, patchesPortion: readPatchworkMboxPortion });
