import { BadInput } from '../../archive/errors.ts';
import { formatCount } from '../../archive/phrases/count.ts';
import type { WithExtractor } from '../../plugin.ts';
import { readKeepsNoArchive } from '../../settings/settings.ts';
import { parseUrl } from '../../settings/values.ts';
import { Progress } from '../../terminal/progress.ts';
import { printJson, printLines, warn } from '../../terminal/terminal.ts';
import { PatchworkClient, toApiUrl } from './client.ts';
import { migratePatchwork, type MigrationReport } from './migrate.ts';
import type { Changes, Problem } from './migration.ts';
import { parseStateMap } from './survey.ts';

const STEP_NAMES = {
  list: 'listing the patches and covers',
  fetch: 'fetching their mail, comments and checks',
  set: 'setting ids, states and delegates',
};
const CHANGE_NOUNS: Record<keyof Changes, string> = {
  mails: 'mail',
  ids: 'id',
  states: 'state',
  delegates: 'delegate',
  commitRefs: 'commit reference',
  archived: 'archived flag',
  addressed: 'addressed flag',
  checks: 'check',
  bundles: 'bundle',
  profiles: 'profile',
};
const PROBLEM_LABELS: Record<Problem['code'], string> = {
  'id-taken': 'Ids that were already taken',
  'set-here': 'Fields that keep what was set here',
  'left-out': 'Things that were left out',
  unread: 'Requests that failed, and that another run tries again',
};

function describe({
  project,
  list,
  patches,
  covers,
  changes,
  problems,
  users,
  open,
}: MigrationReport): string[] {
  const counted = Object.entries(changes).flatMap(([name, count]) =>
    count > 0 ? formatCount(count, CHANGE_NOUNS[name as keyof Changes]) : [],
  );
  const ways = Object.entries(open.finishedAs).map(([state, count]) => `${count} ${state}`);
  return [
    `The project ${project} has ${formatCount(patches, 'patch', 'patches')} and ${formatCount(covers, 'cover')}.`,
    ...(users.length > 0
      ? [`To write here, each of its users needs a token of their name: ${users.join(', ')}.`]
      : []),
    ...Object.entries(PROBLEM_LABELS).flatMap(([code, label]) => {
      const { length } = problems.filter((problem) => problem.code === code);
      return length > 0 ? `${label}: ${length}.` : [];
    }),
    `Taken over into ${list}: ${counted.join(', ') || 'nothing new'}.`,
    `Of the ${formatCount(open.there, 'patch', 'patches')} still open in Patchwork, we know ${open.finished} to be finished` +
      (ways.length > 0 ? `: ${ways.join(', ')}.` : '.') +
      (open.heldOpen > 0 ? ` An open state that a person set still holds for ${open.heldOpen} of them.` : ''),
  ];
}

function readToken(): string | undefined {
  const token = process.env.PATCHWORK_TOKEN?.trim();
  if (token && !/^[!-~]+$/.test(token))
    throw new BadInput('expected PATCHWORK_TOKEN to hold the token alone');
  return token;
}

export interface MigrationFlags {
  project: string;
  list: string;
  mapState?: string[];
  pause?: number;
  json?: boolean;
}

export default async function migrate(
  withExtractor: WithExtractor,
  typedUrl: string,
  options: MigrationFlags,
): Promise<void> {
  const url = parseUrl('the URL', typedUrl, ['http', 'https'], 'https://patchwork.example.org/api/');
  if (url.username || url.password)
    throw new BadInput('expected a URL without a login; put a token in PATCHWORK_TOKEN');
  const stateMap = parseStateMap(options.mapState ?? []);
  const keepsNoArchive = readKeepsNoArchive(process.env);
  let [progress, currentStep] = [new Progress(), ''];
  const tell = (message: string) => {
    progress.clear();
    warn(message);
  };
  const client = new PatchworkClient(toApiUrl(url), {
    token: readToken(),
    pauseMs: options.pause,
    onRetry: (reason, waitMs) => tell(`${reason}; trying again in ${Math.ceil(waitMs / 1000)} s`),
  });
  const report = await withExtractor((store, extract) =>
    migratePatchwork(
      store,
      extract,
      client,
      { project: options.project, list: options.list, stateMap, keepsNoArchive },
      {
        progressed(step, done, total) {
          if (step !== currentStep) {
            tell(STEP_NAMES[step]);
            [progress, currentStep] = [new Progress(), step];
          }
          progress.show(done, total && done / total);
        },
        resumed: (begun) =>
          tell(
            `resuming the run that began at ${begun}; one more run fetches what came since to the patches that it had done`,
          ),
        noticed: ({ message }) => tell(message),
      },
    ),
  ).finally(() => progress.clear());
  if (report.problems.some(({ code }) => code === 'unread')) process.exitCode = 1;
  await (options.json ? printJson(report) : printLines(...describe(report)));
}
