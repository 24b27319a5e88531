// The parts of Patchwork's answers that a migration reads. They are the same in the versions 1.0 to 1.3 of its API.
import Type, { type Static, type TSchema } from 'typebox';

const Maybe = <Schema extends TSchema>(schema: Schema) => Type.Optional(Type.Union([schema, Type.Null()]));
const Text = Maybe(Type.String());
const Id = Type.Integer({ minimum: 1, maximum: Number.MAX_SAFE_INTEGER });
const Reference = Type.Object({ id: Id });
export const User = Type.Object({
  id: Id,
  username: Type.String(),
  first_name: Text,
  last_name: Text,
  email: Text,
});
export type User = Static<typeof User>;

const Mail = {
  id: Id,
  msgid: Type.String(),
  date: Type.String(),
  submitter: Type.Object({ id: Id, name: Text, email: Text }),
};

export const Project = Type.Object({
  id: Id,
  link_name: Type.String(),
  name: Text,
  list_id: Text,
  list_email: Text,
  subject_match: Text,
  web_url: Text,
  scm_url: Text,
  webscm_url: Text,
  list_archive_url: Text,
  list_archive_url_format: Text,
  commit_url_format: Text,
  maintainers: Type.Optional(Type.Array(User)),
});
export type Project = Static<typeof Project>;

export const Cover = Type.Object({ ...Mail, series: Type.Optional(Type.Array(Reference)) });
export type Cover = Static<typeof Cover>;

export const Patch = Type.Object({
  ...Cover.properties,
  state: Text,
  archived: Type.Boolean(),
  commit_ref: Text,
  delegate: Maybe(User),
});
export type Patch = Static<typeof Patch>;

/** A patch or cover in detail, or a comment. */
export const WholeMail = Type.Object({
  ...Mail,
  name: Text,
  subject: Text,
  headers: Maybe(Type.Record(Type.String(), Type.Union([Type.String(), Type.Array(Type.String())]))),
  content: Text,
  diff: Text,
  addressed: Maybe(Type.Boolean()),
});
export type WholeMail = Static<typeof WholeMail>;

export const Check = Type.Object({
  id: Id,
  user: Maybe(User),
  date: Type.String(),
  state: Type.String(),
  context: Type.String(),
  target_url: Text,
  description: Text,
});
export type Check = Static<typeof Check>;

export const Bundle = Type.Object({
  id: Id,
  name: Type.String(),
  owner: Maybe(User),
  public: Type.Boolean(),
  patches: Type.Array(Reference),
  mbox: Text,
});
export type Bundle = Static<typeof Bundle>;

/** An event of the category `patch-created`. */
export const Arrival = Type.Object({
  date: Type.String(),
  payload: Maybe(Type.Object({ patch: Maybe(Reference) })),
});
export type Arrival = Static<typeof Arrival>;

export function hasZone(date: string): boolean {
  return /(?:Z|[+-]\d\d:\d\d)$/.test(date);
}

/** Reads a date without a zone as UTC, which is right for mail. Gives NaN for anything else than a date. */
export function parseTime(date: string): number {
  return Date.parse(hasZone(date) ? date : `${date}Z`);
}
