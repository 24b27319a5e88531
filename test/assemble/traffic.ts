import { diff, mail, patchBody } from '../support/mail.ts';

export const ADA = 'Ada Lovelace <ada@example.org>';
export const BOB = 'Bob Kahn <bob@example.org>';
export const CAROL = 'Carol Shaw <carol@example.org>';
export const HOUR = 60;
export const DAY = 24 * HOUR;

const START = Date.UTC(2020, 2, 2);

/** A mail sent `at` minutes after the start. Ids are short, and get their domain here. */
export function note(id, subject, { at = 0, under = [], ...fields }: any = {}) {
  return mail({
    id: `${id}@example.org`,
    subject,
    date: new Date(START + at * 60_000).toUTCString(),
    parents: [under].flat().map((parent) => `${parent}@example.org`),
    ...fields,
  });
}

/** A change that is like another only if the two have the same `topic`. */
export function change(topic, path = `src/${topic}.c`) {
  return diff(path, `int old_${topic};`, `long new_${topic};`);
}

export function patch(id, subject, { topic = id, path, ...fields }: any = {}) {
  return note(id, subject, { body: patchBody(change(topic, path), fields.from), ...fields });
}

/** A reply from Bob, an hour after the start. */
export function reply(id, under, body = 'Why?', fields = {}) {
  return note(id, 'Re: the mail above', { from: BOB, at: HOUR, under, body: `${body}\n`, ...fields });
}

/** A cover `NAME0` with patches `NAME1`… under it, one for each topic. */
export function series(name, topics, { tag = 'PATCH', title = 'Rework the ports', ...fields }: any = {}) {
  const subject = (at, text) => `[${tag} ${at}/${topics.length}] ${text}`;
  return [
    note(`${name}0`, subject(0, title), fields),
    ...topics.map((topic, at) =>
      patch(`${name}${at + 1}`, subject(at + 1, `${topic}: widen the counter`), {
        ...fields,
        topic,
        under: `${name}0`,
      }),
    ),
  ];
}
