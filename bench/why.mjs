// How often `why` finds a line's mail, and how long the API takes beside `git blame -L`.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { bisectRight, cumsum, median, quantile, rollups } from 'd3-array';
import { patchtrail, startDaemon } from '../test/support/cli.ts';

/** Every line of every text file is as likely as any other. */
function* drawLines(git, seed) {
  const files = [...git(['grep', '-I', '-c', '-z', '', 'HEAD']).matchAll(/^HEAD:(.*)\0(\d+)$/gm)];
  const ends = cumsum(files, ([, , count]) => Number(count));
  for (let draw = 0; ; draw++) {
    const at = Number.parseInt(hash('sha1', `${seed} ${draw}`).slice(0, 12), 16) % ends.at(-1);
    const file = bisectRight(ends, at);
    yield { path: files[file][1], line: at - (ends[file - 1] ?? 0) + 1 };
  }
}

async function timed(work) {
  const started = performance.now();
  return { value: await work(), ms: performance.now() - started };
}

/** Only a trailer that names a revision of the answer, or the answer's series, decides. */
function judge(why, message) {
  if (!why.messageId) return why.guesses.length > 0 ? 'a guess' : 'no mail';
  const named = why.discussion.items.some(
    ({ messageId }) => message.includes(messageId) && messageId === why.messageId,
  );
  return named ? 'the mail that its trailer names' : `a mail, by ${why.evidence}`;
}

export default async function measureWhy(data, { count, seed, verbose }) {
  const env = { PATCHTRAIL_DATA: data };
  const { list, path: cwd } = JSON.parse(
    (await patchtrail(['repo', 'list', '--json'], { env })).stdout.split('\n')[0],
  );
  const git = (args) => execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: 1e9, stdio: 'pipe' });
  const daemon = await startDaemon(env, ['run', '--role', 'api']);
  const json = async (path) => (await daemon.get(`/api/v1${path}`)).json();
  const results = [];
  try {
    // A few mails with wrong dates must not widen the archive's years.
    const months = (await json(`/activity?list=${list}`)).items.filter(({ patches }) => patches >= 10);
    for (const { path, line } of drawLines(git, seed)) {
      if (results.length === count) break;
      const blame = await timed(() => git(['blame', '--porcelain', `-L${line},${line}`, 'HEAD', '--', path]));
      const month = new Date(1000 * /^author-time (\d+)$/m.exec(blame.value)[1]).toISOString().slice(0, 7);
      if (month < months[0].month || month > months.at(-1).month) continue;
      const { value: why, ms } = await timed(() => json(`/why?${new URLSearchParams({ list, path, line })}`));
      if (why.error) throw new Error(`${path}:${line}: ${why.error.message}`);
      const verdict = judge(why, git(['log', '-1', '--format=%B', why.commit]));
      results.push({ verdict, ms, blameMs: blame.ms, isPassed: why.passed.length > 0 });
      if (!verbose || verdict.includes('trailer')) continue;
      const mail = why.messageId && (await json(`/messages/${encodeURIComponent(why.messageId)}`));
      console.log(
        `${verdict} | ${path}:${line} | ${why.commit.slice(0, 10)} ${why.date.slice(0, 10)} ${why.title}`,
      );
      if (why.passed.length > 0)
        console.log(
          `    through ${why.passed.map(({ how, commit }) => `${commit.slice(0, 10)} (${how})`).join(', ')}: ${why.location.text}`,
        );
      for (const each of mail ? [mail] : why.guesses)
        console.log(`    ${each.date?.slice(0, 10)} ${each.subject ?? each.title}`);
    }
  } finally {
    await daemon.stop();
  }
  const spread = (of) => `${Math.round(median(results, of))} / ${Math.round(quantile(results, 0.95, of))} ms`;
  console.log({
    ...Object.fromEntries(
      rollups(
        results,
        ({ length }) => length,
        ({ verdict }) => verdict,
      ),
    ),
    lookedThrough: results.filter(({ isPassed }) => isPassed).length,
    why: spread(({ ms }) => ms),
    blame: spread(({ blameMs }) => blameMs),
  });
}
