// The entry point of each parsing process.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { extract, type StoredMail } from '../src/archive/index/extract.ts';
import { parseViews, type DeflatedMail, type ViewRequest } from '../src/archive/read/views.ts';
import type { TextForm } from '../src/store/dialect/text-forms.ts';
import { serveTasks } from './processes/serve.ts';

export type ParsingTask =
  { mails: StoredMail[]; form: TextForm } | { mails: DeflatedMail[]; request: ViewRequest };

function parseOne(task: ParsingTask, at: number): Promise<object[]> {
  return 'form' in task
    ? extract(task.mails.slice(at, at + 1), task.form)
    : parseViews(task.mails.slice(at, at + 1), task.request);
}

serveTasks(async (task: ParsingTask, beginStep) => {
  const results: object[] = [];
  for (const at of task.mails.keys()) {
    // The pause lets the previous result out and the next batch in.
    await nextTurn();
    beginStep(at);
    results.push(...(await parseOne(task, at)));
  }
  return results;
});
