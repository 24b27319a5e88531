import { register } from 'node:module';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';

register('./support/typescript-hook.mjs', import.meta.url);
process.env.TEST_COMMAND = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));

const program = new Command('npm run bench --').hook('preAction', () => {
  console.log(`${availableParallelism()} cores, ${cpus()[0]?.model}, Node ${process.version}\n`);
});
const benchmark = (usage, description, settings) =>
  program
    .command(usage, settings)
    .description(description)
    .action(async (...args) => (await import(`./${usage.split(' ')[0]}.mjs`)).default?.(...args));
const keep = ['--keep <folder>', "keep public-inbox's index here, and use it again"];
const verbose = ['--verbose', 'print each failure'];

benchmark('import', 'import beside notmuch, from one Maildir', { isDefault: true })
  .argument('[mbox]', 'the mail', '../shared/corpus/lists/linux-rdma-2019.mbox.gz')
  .option('--list <name>', 'the list that every mail names in its header', 'linux-rdma')
  .option('--runs <n>', 'how often each is timed', Number, 3);
benchmark('scale <small> <lists...>', 'import real lists and ten times their mail, and time pages in both')
  .option('--times <n>', 'how often each mail is multiplied', Number, 10)
  .option('--keep <folder>', 'keep the multiplied mail here, and use it again');
benchmark(
  'lock <mbox>',
  'measure the time under the write lock, with workers on PostgreSQL and Redis',
).option('--workers <n...>', 'the numbers of workers to try', ['1', '2', '3']);
benchmark('search <mail...>', 'time the first page of searches beside public-inbox-httpd').option(...keep);
benchmark('results <mail...>', "compare search results with public-inbox's").option(...keep);
benchmark(
  'landing <repository> <mail> <pairs>',
  'match a list with its repository, against known pairs',
).option(...verbose);
benchmark('repair <repository>', 'damage commits as mail does, and repair them')
  .option('--count <n>', 'how many commits', Number, 500)
  .option('--seed <n>', 'which sample', '1')
  .option(...verbose);
benchmark(
  'damage <data>',
  "repair the damaged patches in an archive's data folder, and print the refusals",
).option('--verbose', 'also print each repair that is not byte-exact, and each refused series');
benchmark(
  'bases <data>',
  "find bases for the landed series in an archive's data folder, and try git am on them",
).option('--count <n>', 'how many series', Number, 200);
benchmark(
  'crawl <data>',
  "time pages, readers and new mail under crawlers, on a copy of an archive's data folder",
)
  .option('--before <checkout>', 'a built checkout whose pages to time too')
  .option('--public-inbox <folder>', 'a folder with the same mail, which --keep of "search" has made')
  .option('--pages <n>', 'how many mail pages to time, or 0', Number, 800)
  .option('--connections <n>', 'how many crawl at once', Number, 128)
  .option('--seconds <n>', 'how long each crawl lasts, or 0', Number, 20);
benchmark('refs <data>', "fetch random series of an archive's data folder, and compare them with git am")
  .option('--count <n>', 'how many series with a base', Number, 200)
  .option('--seed <n>', 'which sample', '1');
benchmark('why <data>', "ask why of random lines of an archive's first repository, beside git blame")
  .option('--count <n>', 'how many lines', Number, 200)
  .option('--seed <n>', 'which sample', '1')
  .option('--verbose', 'print each answer that no Link trailer decides');
benchmark('follow <archive...>', 'follow epochs or pipermail folders over HTTP, beside their import')
  .option('--runs <n>', 'how often each is timed; 0 only compares the records', Number, 1)
  .option('--kills <n>', 'how often a further first sync is killed', Number, 3);
benchmark('deliver', 'deliver through Postfix while the daemon is killed and PostgreSQL crashes')
  .option('--count <n>', 'how many mails', Number, 1000)
  .option('--piped <n>', 'how many of them go by pipe, and not by LMTP', Number, 100);
benchmark('signatures <mail>', "check the signatures in a public-inbox or an mbox, beside patatt's verdict")
  .option('--last <n>', 'look only at the last mails', Number)
  .option('--count <n>', 'how many of the signed mails, if not all', Number)
  .option('--seed <n>', 'which sample', '1')
  .option('--verbose', 'print each disagreement');
benchmark('latency', 'time single mails from their IMAP append');
benchmark('costly', 'send costly mail through Dovecot, and watch the daemon').option(
  '--only <pattern>',
  'a regular expression that chooses the kinds of mail',
  '',
);
benchmark('parsers', 'show that parsing time is linear on awkward text');
benchmark('threads', 'show that assembling time is near-linear in large threads');
benchmark(
  'revisions <mail...>',
  'print random revision links and unlinked later versions, to be judged',
).option('--seed <n>', 'which sample', Number, 1);
benchmark('reviews <data>', "count the reviews in an archive's data folder by what confirms their sender");
benchmark('reviewers <data>', "suggest reviewers for the reviewed series in an archive's data folder")
  .option('--count <n>', 'how many series', Number, 200)
  .option('--seed <n>', 'which sample', '1')
  .option('--trailers', 'count only a Reviewed-by or Acked-by as a review');
benchmark('remarks <data>', "place the remarks in an archive's data folder, and print some to be judged")
  .option('--seed <n>', 'which sample', Number, 1)
  .option(...verbose);
benchmark('marks <data>', "print random remarks of an archive's data folder with their marks, to be judged")
  .option('--seed <n>', 'which sample', Number, 1)
  .option('--count <n>', 'how many remarks', Number, 50);

await program.parseAsync();
