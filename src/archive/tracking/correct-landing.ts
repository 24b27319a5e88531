// Works out which patches a correction of a landing is meant for.
import { group } from 'd3-array';
import { loadMatches } from '../../store/landing/matches.ts';
import type { Database, MessageRow } from '../../store/schema.ts';
import { findLandedAs } from '../../store/tracking/corrections.ts';
import { BadInput } from '../errors.ts';
import { shortCommitId } from '../phrases/commit.ts';
import type { Draft } from './correction-draft.ts';

/** A patch in one of these states is seldom meant when the rest of its series lands. */
const DROPPED_STATES: MessageRow['state'][] = ['superseded', 'rejected', 'not-applicable'];

async function loadPatches(db: Database, named: MessageRow[]) {
  const mails = named.filter(({ kind }) => kind !== 'cover');
  if (mails.length === 0)
    throw new BadInput(
      `expected a series with patches, but only the cover <${named[0]?.message_id}> has arrived`,
    );
  const matchesOf = group(
    await loadMatches(
      db,
      'message',
      mails.map(({ id }) => id),
    ),
    ({ message }) => message,
  );
  return mails.map((mail) => {
    const matches = matchesOf.get(mail.id) ?? [];
    return { ...mail, matches, landings: matches.filter(({ landed }) => landed) };
  });
}

type Patch = Awaited<ReturnType<typeof loadPatches>>[number];

const hasOnly = ({ landings }: Patch, commit: string) =>
  landings.length > 0 && landings.every(({ hash }) => hash === commit);

/** Those that have no commit, and those that have this one, which would otherwise lose it to the others. */
function chooseInSeries(patches: Patch[], commit: string): Patch[] {
  const holders = patches.filter((patch) => hasOnly(patch, commit));
  const unlanded = patches.filter(({ landings }) => landings.length === 0);
  const awaited = unlanded.filter(({ state }) => !DROPPED_STATES.includes(state));
  const wasSaid = holders.some(({ landings }) => landings.some(({ evidence }) => evidence === 'correction'));
  return [...holders, ...(awaited.length > 0 || wasSaid ? awaited : unlanded)];
}

export async function draftLanded(db: Database, named: MessageRow[], commit: string): Promise<Draft> {
  const patches = await loadPatches(db, named);
  const chosen = patches.length > 1 ? chooseInSeries(patches, commit) : patches;
  const rivals = (await findLandedAs(db, commit)).filter(
    ({ id }) => !chosen.some((patch) => patch.id === id),
  );
  const short = shortCommitId(commit);
  const whyUnchanged =
    chosen.length > 0
      ? `it is already known to have landed as ${short}`
      : 'every patch of the series has a commit; to replace one, correct that patch by itself';
  return {
    target: commit,
    named,
    rows: chosen.map(({ message_id }) => ({ message_id, kind: 'landed', target: commit })),
    unchanged: chosen.every((patch) => hasOnly(patch, commit)) ? whyUnchanged : null,
    async findDoubt() {
      const holders = new Set((await findLandedAs(db, commit)).map(({ id }) => id));
      const missed = chosen.find(({ id }) => !holders.has(id));
      if (missed)
        throw new BadInput(`no repository of the lists of <${missed.message_id}> has the commit ${short}`);
      const losers = rivals.filter(({ id }) => !holders.has(id));
      const list = (mails: MessageRow[]) =>
        [...new Set(mails.map(({ message_id }) => `<${message_id}>`))].join(', ');
      if (losers.length > 0) return `this would take the commit ${short} from ${list(losers)}`;
      return rivals.length > 0 ? `this would share the commit ${short} with ${list(rivals)}` : null;
    },
  };
}

/** It is only for patches that match a commit, since it would keep any other from landing later. */
export async function draftNotLanded(db: Database, named: MessageRow[]): Promise<Draft> {
  const matched = (await loadPatches(db, named)).filter(({ matches }) => matches.length > 0);
  return {
    target: null,
    named,
    rows: matched.map(({ message_id }) => ({ message_id, kind: 'not-landed', target: null })),
    unchanged: matched.length === 0 ? 'no commit is linked to it' : null,
  };
}
