import type { BaseRow } from '../../store/bases/schema.ts';
import { bit, type MessageRow } from '../../store/schema.ts';
import { isCurrentPatch } from './current-patch.ts';
import { isOpen } from './state-rules.ts';

interface WithState {
  row: MessageRow;
  state: MessageRow['state'];
}

export function isOpenPatch({ row, state }: WithState): boolean {
  return isCurrentPatch({ row }) && state !== null && isOpen(state);
}

/** The columns that tell whether a series has changed. */
export function describeMembers(members: WithState[]): Pick<BaseRow, 'mails' | 'states' | 'is_open'> {
  const current = members.filter(({ row }) => !row.replaced).sort((a, b) => a.row.id - b.row.id);
  return {
    mails: current.map(({ row }) => row.id).join(),
    states: current.map((member) => bit(isOpenPatch(member))).join(''),
    is_open: bit(current.some(isOpenPatch)),
  };
}
