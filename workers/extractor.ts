// The entry point of each parsing process.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { extract, type MailToParse } from '../src/archive/parse/extract.ts';
import { parseViewsLazily } from '../src/archive/parse/lazy-views.ts';
import type { CompressedMail, ViewRequest } from '../src/archive/parse/parse-views.ts';
import { loadPlugins } from '../src/plugins.ts';
import type { TextForm } from '../src/store/dialect/text-forms.ts';
import { serveTasks } from './processes/serve.ts';

export type ParsingTask =
  { mails: MailToParse[]; form: TextForm } | { mails: CompressedMail[]; request: ViewRequest };

/** Mails are extracted together up to this size, beyond which their text would crowd the processor's caches. */
const GROUP_BYTES = 256 * 1024;

function groupFrom(mails: MailToParse[], first: number): MailToParse[] {
  let [end, bytes] = [first + 1, mails[first]?.size ?? 0];
  while ((bytes += mails[end]?.size ?? Infinity) <= GROUP_BYTES) end++;
  return mails.slice(first, end);
}

await loadPlugins('parser');
serveTasks(async (task: ParsingTask, beginStep) => {
  const results: object[] = [];
  while (results.length < task.mails.length) {
    // The pause lets the previous result out and the next batch in.
    await nextTurn();
    const first = results.length;
    beginStep(first);
    results.push(
      ...(await ('form' in task
        ? extract(groupFrom(task.mails, first), task.form, (at) => beginStep(first + at))
        : parseViewsLazily(task.mails.slice(first, first + 1), task.request))),
    );
  }
  return results;
});
