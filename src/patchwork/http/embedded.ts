// The short forms in which one answer holds another, and the fields that each version of the API lacks.
import { loadDirectory, type Directory, type Wanted } from '../model/directory.ts';
import { idKindOf, seriesKeyOf } from '../model/ids.ts';
import { parseName, shorten } from '../mail/summary.ts';
import type { Row } from '../../store/durable-schema.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import type { ApiRoot } from './route.ts';
import { encodeSegment } from '../../archive/phrases/segment.ts';

/** Patchwork's specification sets these limits. */
export const MAX_LENGTH = { checkUrl: 200, projectUrl: 2000, firstName: 30, lastName: 150 };

/** Patchwork gives times in UTC, with no zone. */
const formatTime = (time: number) => new Date(time).toISOString().replace(/(?:\.000)?Z$/, '');

/** The specification requires an address everywhere. No mail can be sent to this one. */
const standInAddress = (name: string) => `${name.replace(/[^\w-]+/g, '-').slice(0, 64)}@patchtrail.invalid`;

function embedderOf(root: ApiRoot, directory: Directory) {
  const { idOf, projects, summaries } = directory;
  const since = <Fields>(version: number, fields: Fields) => (root.version >= version ? fields : undefined);
  const identify = (collection: string, id = 0) => ({ id, url: `${root.api}/${collection}/${id}/` });
  const nameOf = (row: MessageRow, list: string) => parseName(summaries.get(row.id)?.name ?? null, list);

  function project(list: string) {
    const profile = projects.get(list) ?? {};
    return {
      ...identify('projects', idOf('project', list)),
      name: profile.name ?? list,
      link_name: profile.link_name ?? list,
      list_id: profile.list_id ?? list,
      list_email: profile.list_email ?? standInAddress(list),
      web_url: profile.web_url ?? '',
      scm_url: profile.scm_url ?? '',
      webscm_url: profile.webscm_url ?? '',
      ...since(1.2, {
        list_archive_url: profile.list_archive_url ?? '',
        list_archive_url_format: profile.list_archive_url_format ?? '',
        commit_url_format: profile.commit_url_format ?? '',
      }),
    };
  }

  function user(name: string | null | undefined) {
    const known = name ? directory.users.get(name) : undefined;
    if (!known) return null;
    return {
      ...identify('users', known.id),
      username: known.name,
      first_name: shorten(known.first_name ?? '', MAX_LENGTH.firstName),
      last_name: shorten(known.last_name ?? '', MAX_LENGTH.lastName),
      email: known.email || standInAddress(known.name),
    };
  }

  function person({ sender, id = 0 }: { sender: string; id?: number }) {
    const { sender_name: name, sender_address: address } =
      directory.senders.get(sender) ?? summaries.get(id) ?? {};
    // `senderOf` puts brackets around what is no address.
    const email = address ?? (/^[(<]/.test(sender) ? standInAddress('unknown') : shorten(sender));
    return { ...identify('people', idOf('person', sender)), name: name || email, email };
  }

  /** The fields that a patch, a cover and a comment share. */
  function message(row: MessageRow, list: string) {
    const format = projects.get(list)?.list_archive_url_format;
    const listArchiveUrl = format?.replace('{}', () => encodeSegment(row.message_id));
    return {
      msgid: `<${row.message_id}>`,
      ...since(1.2, { list_archive_url: listArchiveUrl || null }),
      date: formatTime(row.date || row.received),
    };
  }

  /** A patch or a cover. */
  function mail(row: MessageRow, list: string) {
    const kind = idKindOf(row);
    const path = `/${encodeSegment(list)}/${kind}/${encodeSegment(row.message_id)}/`;
    // To get the address of the diff, git-pw replaces every "mbox" in this one.
    const page = `${root.archiveUrl}/project${path.replaceAll('mbox', '%6Dbox')}`;
    return {
      ...identify(kind === 'cover' ? 'covers' : 'patches', idOf(kind, row.message_id, list)),
      ...since(1.1, { web_url: page }),
      ...message(row, list),
      name: nameOf(row, list).name,
      mbox: `${page}mbox/`,
    };
  }

  /** A comment on a patch or a cover. */
  function comment(row: MessageRow, parent: MessageRow, list: string) {
    const id = idOf('comment', row.message_id, list);
    return {
      id,
      ...since(1.3, { url: `${mail(parent, list).url}comments/${id}/` }),
      ...since(1.1, { web_url: `${root.archiveUrl}/comment/${id}/` }),
      ...message(row, list),
    };
  }

  /** The series that a mail is in. */
  function series(row: MessageRow, list: string) {
    const [id, key] = [directory.seriesIdOf(row, list), directory.keyMails.get(seriesKeyOf(row))];
    if (id === undefined || !key) return undefined;
    const { name, title } = nameOf(key, list);
    return {
      ...identify('series', id),
      ...since(1.1, { web_url: `${root.archiveUrl}/project/${encodeSegment(list)}/list/?series=${id}` }),
      date: formatTime(key.date || key.received),
      name: key.kind === 'cover' ? title : name,
      version: Math.floor(key.version ?? 1),
      mbox: `${root.archiveUrl}/series/${id}/mbox/`,
    };
  }

  /** A check of a patch. Our own API takes contexts and URLs that Patchwork's could not give out. */
  function check(
    { id, created, state, url, context }: Omit<Row<'checks'>, 'message_id'>,
    row: MessageRow,
    list: string,
  ) {
    return {
      ...identify(`patches/${idOf('patch', row.message_id, list)}/checks`, idOf('check', String(id))),
      date: formatTime(created),
      state,
      target_url: url && url.length <= MAX_LENGTH.checkUrl ? url : null,
      context: context.replace(/[^\w-]/g, '-'),
    };
  }

  return { directory, since, nameOf, project, user, person, message, mail, comment, series, check };
}

export type Embedder = ReturnType<typeof embedderOf>;

/** Every project and user can be embedded without being asked for. */
export async function loadEmbedder(db: Database, root: ApiRoot, wanted: Wanted = {}): Promise<Embedder> {
  return embedderOf(root, await loadDirectory(db, wanted));
}
