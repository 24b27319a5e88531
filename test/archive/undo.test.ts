import { createToken } from '../../src/archive/access/tokens.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { lastActionId, readHistory, readOwnAction, undo } from '../../src/archive/tracking/history.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { useArchive } from '../support/archive.ts';
import { serveForms } from '../support/forms.ts';
import { series } from '../support/mail.ts';

const archive = useArchive();
const NAMES = ['port-1', 'port-2', 'lane-1', 'lane-2'];
const id = (name) => `${name}@example.org`;
const idsOf = (mails) => mails.map(({ messageId }) => messageId).sort();
const set = async (names, change, by = 'max', options = {}) => {
  const targets = names.map((name) => ({ messageId: id(name), wholeSeries: false }));
  return (await triage(archive.store, targets, { ...change, by }, options)).action;
};
const row = (name) => requireMail(archive.store.read, id(name));
const states = () => Promise.all(NAMES.map(async (name) => (await row(name)).state));
let token;

beforeEach(async () => {
  await archive.add([...series('port'), ...series('lane')]);
  token = (await createToken(archive.store, 'max', ['state'])).token;
});

test('an undo leaves a mail that was changed later, and a second one reaches it once that is undone', async () => {
  const bulk = await set(NAMES, { state: 'deferred', delegate: 'max' });
  const later = await set(['port-2'], { state: 'rejected' }, 'eve');
  const { items, left } = await undo(archive.store, bulk, 'max');
  expect(idsOf(items)).toEqual(['lane-1', 'lane-2', 'port-1'].map(id));
  expect(left).toMatchObject([{ messageId: id('port-2'), action: later, by: 'eve', text: 'set rejected' }]);
  expect(await states()).toEqual(['new', 'rejected', 'new', 'new']);
  expect(await archive.find('is:patch delegate:max')).toEqual([id('port-2')]);

  const history = await readHistory(archive.store.read, await row('port-0'));
  expect(history.filter(({ kind }) => kind === 'state')).toMatchObject([
    { action: bulk, messageIds: [id('port-1')], mailCount: 4, remainingCount: 1, undone: { by: 'max' } },
    { action: bulk, messageIds: [id('port-2')], mailCount: 4, remainingCount: 1, undone: null },
    { action: later, undone: null },
  ]);
  expect(await readOwnAction(archive.store.read, bulk, 'eve')).toEqual({
    entries: [],
    left: [],
    leftCount: 0,
  });

  await expect(undo(archive.store, bulk, 'max')).rejects.toThrow('eve set rejected');
  await undo(archive.store, later, 'eve');
  expect((await row('port-2')).state).toBe('deferred');
  expect(await undo(archive.store, bulk, 'eve')).toEqual({
    items: [{ messageId: id('port-2'), state: 'new', delegate: null }],
    left: [],
  });
  await expect(undo(archive.store, bulk, 'max')).rejects.toThrow('undid');
});

test('an undo in part makes only the forms of its own mails stale, and is made once if it is sent twice', async () => {
  const bulk = await set(NAMES, { state: 'deferred' });
  await set(['port-2'], { state: 'rejected' }, 'eve');
  const page = { lastAction: await lastActionId(archive.store.read) };
  expect(await undo(archive.store, bulk, 'max', page)).toEqual(await undo(archive.store, bulk, 'max', page));
  expect(await lastActionId(archive.store.read)).toBe(page.lastAction + 1);
  await expect(set(['port-1'], { state: 'rfc' }, 'eve', page)).rejects.toThrow('which max undid');
  await set(['port-2'], { state: 'rfc' }, 'eve', page);
  expect(await states()).toEqual(['new', 'rfc', 'new', 'new']);
});

test('the API names what it left, and with a lastAction refuses a change that its client has not seen', async () => {
  const { api } = await serveForms(archive.store);
  const bulk = await set(NAMES, { state: 'deferred' });
  const later = await set(['lane-1'], { state: 'rejected' }, 'eve');
  const post = (query) => api(token, 'POST', `/api/v1/actions/${bulk}/undo${query}`);
  expect((await post(`?lastAction=${bulk}`)).statusCode).toBe(409);
  expect(await states()).toEqual(['deferred', 'deferred', 'rejected', 'deferred']);
  expect((await post('')).json()).toMatchObject({
    items: { length: 3 },
    left: [{ messageId: id('lane-1'), action: later, by: 'eve' }],
  });
  expect((await post('')).statusCode).toBe(409);
});

test('after any writes and undos, each mail has the last state that was set on it and not undone', async () => {
  let seed = 25;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const stacks = NAMES.map(() => []);
  const actions = [];
  async function write() {
    const mask = 1 + below(15);
    const names = NAMES.filter((_, at) => mask & (1 << at));
    const state = ['deferred', 'rejected', 'rfc'][below(3)];
    actions.unshift(await set(names, { state }));
    for (const name of names) stacks[NAMES.indexOf(name)].push({ action: actions[0], state });
  }
  async function undoOne() {
    const action = actions[below(Math.min(actions.length, 4))];
    const free = stacks.filter((stack) => stack.at(-1)?.action === action);
    for (const stack of free) stack.pop();
    const left = NAMES.filter((_, at) => stacks[at].some((each) => each.action === action));
    const outcome = await undo(archive.store, action, 'eve').then((result) => idsOf(result.left), String);
    const refusal = expect.stringContaining('acted first');
    expect(outcome).toEqual(free.length > 0 ? left.map(id).sort() : refusal);
  }
  for (let step = 0; step < 60; step++) {
    await (actions.length === 0 || below(3) === 0 ? write() : undoOne());
    expect(await states()).toEqual(stacks.map((stack) => stack.at(-1)?.state ?? 'new'));
  }
});
