// The tables behind Patchwork's API. The durable ones name mail by Message-ID, which outlives any row id.

// prettier-ignore
export const ID_KINDS = ['project', 'patch', 'cover', 'comment', 'series', 'person', 'user', 'check', 'relation'] as const;
export type IdKind = (typeof ID_KINDS)[number];

export interface IdRow {
  kind: IdKind;
  id: number;
  /**
   * A Message-ID (for a series, that of one of its mails), a list's name, a sender's address in lower case, a user's
   * name, or the row id of a check. It is empty for a group of related patches, and for an id that names nothing.
   */
  key: string;
  /** The list of a patch, cover, comment or series, and otherwise empty. */
  list: string;
  is_adopted: 0 | 1;
  /** 0 for an id that answers no longer show, and that still leads to the same thing. */
  is_current: 0 | 1;
}

export interface PatchworkTables {
  patchwork_ids: IdRow;
  /** What the API needs of a mail in order to list, filter and sort it without parsing it. */
  patchwork_mails: {
    message: number;
    name: string;
    /** A cover's name without its tags, which names its series. */
    title: string | null;
    sender_name: string | null;
    /** The address as it was written, in whatever case. */
    sender_address: string | null;
    hash: string | null;
    pull_url: string | null;
  };
  /** What people set on a patch or a comment in one project. */
  patchwork_fields: {
    message_id: string;
    list: string;
    archived: 0 | 1;
    commit_ref: string | null;
    pull_url: string | null;
    /** Related patches share this number. */
    relation: number | null;
    addressed: 0 | 1 | null;
  };
  /** What people set on a project or a user, as JSON. */
  patchwork_profiles: { kind: 'project' | 'user'; key: string; json: string };
  /** What the other Patchwork said of each field when a migration last took it over. Both columns are hashes. */
  patchwork_migrated: { field: string; value: string };
}
