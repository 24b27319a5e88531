// Notes that the epochs of clonable lists are behind. The work itself is done later; see ../epochs.
import { noteChange, restamp } from '../../store/epochs/log.ts';
import { ofType } from '../settle/changes.ts';
import type { Subscriber } from '../settle/subscriber.ts';

const CHANGES_OF_MAIL = new Set(['indexed', 'placed', 'left', 'erased', 'redacted']);

export const scheduleEpochs: Subscriber = async ({ db }, { changes }) => {
  if (!changes.some(({ type }) => CHANGES_OF_MAIL.has(type))) return;
  await noteChange(db);
  for (const { copies } of ofType(changes, 'redacted')) await restamp(db, copies);
};
