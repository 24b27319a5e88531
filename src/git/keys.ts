// Only a patch and a commit that share one of these keys are compared.
import { greatest } from 'd3-array';
import { isSamePerson, type Person } from '../mail/person.ts';
import { baseName } from '../patch/diff/paths.ts';
import { normaliseTitle, toLookupKeys } from '../patch/similarity.ts';
import {
  SHORT_ID_LENGTH,
  type CommitFingerprint,
  type Fingerprint,
  type PatchFingerprint,
} from './fingerprint.ts';
import { sourceOfMerge } from './pull-target.ts';
import { MAX_POSTED_LATE_MS, MAX_REWORK_WAIT_MS, MAX_WAIT_MS } from './thresholds.ts';

const LINE_KEYS = 3;

function diffKeys({ title, authored, change, lines, files }: Fingerprint) {
  return [
    `change ${change}`,
    title && `title ${title}`,
    authored !== null && `authored ${authored}`,
    ...lines.slice(0, LINE_KEYS).map((line) => `line ${line} ${baseName(files[0] ?? '')}`),
  ];
}

/** A squash or a split may share nothing else with its patches than who worked on it, and when. */
function workKey({ name, email }: Person, date: number): string {
  const who = name ? normaliseTitle(name).split(' ').sort().join() : email?.toLowerCase();
  return `work ${who} ${Math.floor(date / (MAX_REWORK_WAIT_MS + MAX_POSTED_LATE_MS))}`;
}

/** A commit that overtakes a patch may share nothing else with it than a file. The folder tells Makefiles apart. */
export function fileKey(path: string, date: number): string {
  return `file ${path.split('/').slice(-2).join('/')} ${Math.floor(date / MAX_WAIT_MS)}`;
}

const tipKey = (id: string) => `tip ${id.slice(0, SHORT_ID_LENGTH)}`;
const mailKeys = ({ messageIds }: Fingerprint) => messageIds.map((id) => `mail ${id}`);

export function patchKeys(patch: PatchFingerprint): number[] {
  const { pull, date, author, files, title, inverse } = patch;
  if (pull)
    return toLookupKeys([
      ...mailKeys(patch),
      pull.tip ? tipKey(pull.tip) : pull.source && `source ${pull.source}`,
    ]);
  if (files.length === 0) return [];
  const period = date === null ? [] : [date - MAX_POSTED_LATE_MS, date + MAX_REWORK_WAIT_MS];
  // Such a commit has most of the patch's files, so one will do. Makefiles and lists, which change most, have no extension.
  const mainFile = greatest(files, (path) => (/.\.\w+$/.test(baseName(path)) ? path.length : 0)) ?? '';
  return toLookupKeys([
    ...(date === null ? [] : [date, date + MAX_WAIT_MS].map((time) => fileKey(mainFile, time))),
    ...mailKeys(patch),
    ...diffKeys(patch),
    ...period.map((time) => workKey(author, time)),
    `change ${inverse}`,
    `title revert ${title}`,
  ]);
}

export function commitKeys(commit: CommitFingerprint): number[] {
  const { tips, isMerge, title, files, author, committer, signers, date } = commit;
  const source = isMerge && sourceOfMerge(title);
  const writers = [author, ...signers.filter((signer) => !isSamePerson(signer, committer))];
  return toLookupKeys([
    ...mailKeys(commit),
    ...tips.map(tipKey),
    ...files.map((path) => fileKey(path, date ?? 0)),
    source && `source ${source}`,
    ...(files.length > 0 ? [...diffKeys(commit), ...writers.map((each) => workKey(each, date ?? 0))] : []),
  ]);
}
