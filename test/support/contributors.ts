import { pino } from 'pino';
import { leased } from '../../src/queue/jobs.ts';
import { readSmtpServer } from '../../src/settings/smtp.ts';
import { createSender } from '../../src/webhooks/sender.ts';
import { commandJobs, linkJobs } from '../../workers/contributors.ts';
import { notifyJobs } from '../../workers/notifier.ts';
import { emptyArchive, openArchive } from './archive.ts';
import { csrfOf, serveForms } from './forms.ts';
import { startSmtp } from './smtp.ts';

const ORIGIN = 'https://archive.example.org';

export const smtpSettings = ({ port }) => ({
  SMTP_URL: `smtp://127.0.0.1:${port}`,
  SMTP_FROM: 'patches@example.org',
});
const pathOf = (url) => url.slice(new URL(url).origin.length);
export const linkIn = ({ text }) => pathOf(/^http\S+\/_\/link\S+$/m.exec(text)[0]);
export const unsubscribeIn = ({ raw }) => pathOf(/^List-Unsubscribe: <(.*)>/m.exec(raw)[1]);

/** Keeps cookies as a browser does, and sends each form with the token of the last page that had one. */
function openClient({ server, post }, remoteAddress?) {
  const cookies: any = {};
  let _csrf = '';
  function keep(response) {
    for (const { name, value } of response.cookies) cookies[name] = value;
    if (response.body.includes('name="_csrf"')) _csrf = csrfOf(response);
    return response;
  }
  const client = {
    cookies,
    get: async (url) => keep(await server.inject({ url, cookies })),
    post: async (url, fields = {}) => keep(await post(url, { ...fields, _csrf }, cookies, {}, remoteAddress)),
    async askForLink(email, back = '/') {
      await client.get('/_/sign-in');
      return client.post('/_/sign-in/mail', { email, back });
    },
    /** Presses a link's button, even if its page has none. */
    async open(link) {
      await client.get('/_/sign-in');
      await client.get(link);
      return client.post('/_/link', { key: link.split('key=')[1] });
    },
    isSignedIn: async () => (await client.get('/_/account')).statusCode === 200,
  };
  return client;
}

/** One archive for a file's tests, with its pages, a real SMTP server, and the daemon's jobs to run by hand. */
export function useMailingSite() {
  const site: any = {};
  const log = pino({ enabled: false });
  const servers = [];
  let [sender, forms] = [undefined, undefined];

  async function serve(env) {
    const served = await serveForms(site.store, { PATCHTRAIL_PUBLIC_URL: ORIGIN, ...env });
    servers.push(served.server);
    return served;
  }
  /** Runs jobs until none is due, and returns the mail that they sent. */
  async function work({ isPrivate = false, sendsMail = true } = {}) {
    const { store, smtp } = site;
    const all = [
      commandJobs(store, { sendsMail }, { error: ({ err }) => Promise.reject(err) } as any),
      linkJobs(store, { sender, isPrivate, origin: ORIGIN }, log),
      leased(store, notifyJobs(store, sender, { archiveId: 'archive', origin: ORIGIN, isPrivate }, log)),
    ];
    for (const jobs of all)
      for (let due = await jobs.due(); due.length > 0; due = await jobs.due())
        for (const id of due) await jobs.run(id);
    return smtp.taken.splice(0);
  }
  async function signIn(address) {
    const client = site.client();
    await client.askForLink(address);
    await client.open(linkIn((await work())[0]));
    expect(await client.isSignedIn()).toBe(true);
    return client;
  }

  beforeAll(async () => {
    const smtp = await startSmtp();
    Object.assign(site, await openArchive(), { smtp, work, signIn });
    sender = createSender({ smtp: readSmtpServer(smtpSettings(smtp)) });
    forms = await serve(smtpSettings(smtp));
    site.server = forms.server;
    site.client = (remoteAddress?) => openClient(forms, remoteAddress);
    site.clientOf = async (env) => openClient(await serve(env));
    site.json = async (path) => (await forms.get(`/api/v1${path}`)).json();
    site.stateOf = async (id) => (await site.json(`/messages/${id}@example.org`)).state;
    site.set = (table, change) => site.store.write((db) => db.updateTable(table).set(change).execute());
  });
  afterEach(() => site.check().finally(() => emptyArchive(site.store)));
  afterAll(async () => {
    for (const server of servers) await server.close();
    await Promise.all([sender.close(), site.smtp.stop(), site.close()]);
  });
  return site;
}
