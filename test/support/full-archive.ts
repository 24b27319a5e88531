import { removeMail } from '../../src/archive/admin/remove.ts';
import { adoptBundle } from '../../src/patchwork/migrate/adopt-bundle.ts';
import { addFollow } from '../../src/archive/follows/follows.ts';
import { addWebhook } from '../../src/archive/notifications/webhooks.ts';
import { createToken } from '../../src/archive/access/tokens.ts';
import { startSession } from '../../src/archive/access/sessions.ts';
import { updateProject } from '../../src/patchwork/model/projects.ts';
import { setProjectFields } from '../../src/patchwork/model/project-fields.ts';
import { setRule } from '../../src/archive/tracking/delegation-rules.ts';
import { confirmReview } from '../../src/archive/tracking/confirmations.ts';
import { requestRetest } from '../../src/archive/tracking/retests.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { chooseCopy } from '../../src/archive/admin/copies.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { applyAliasSetting } from '../../src/archive/repositories/mailmap.ts';
import { correct } from '../../src/archive/tracking/corrections.ts';
import { addCheck } from '../../src/archive/tracking/checks.ts';
import { saveMailbox } from '../../src/store/ingest/sources.ts';
import { saveAttempts } from '../../src/store/events/webhooks.ts';
import { saveVolume } from '../../src/store/old-links/pipermail.ts';
import { hashSomeIds } from '../../src/archive/old-links/hashes.ts';
import { source } from './landing.ts';
import { diff, mail, patchBody, series, TOO_DEEP } from './mail.ts';
import { importMail } from '../../src/archive/ingest/import.ts';
import { fileSource } from '../../src/sources/files/file-source.ts';
import { declareProject, moveSeries } from '../../src/archive/tracking/projects.ts';
import { extendLog } from '../../src/archive/epochs/extend-log.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { addReporter } from '../../src/archive/tracking/reporters.ts';
import { added } from './reports.ts';
import { requireMail } from '../../src/archive/read/mail.ts';
import { replaceRespaced } from '../../src/store/bases/respaced.ts';
import { hideMail } from '../../src/archive/moderation/hide.ts';
import { blockSender } from '../../src/archive/moderation/blocks.ts';
import { redact } from '../../src/archive/admin/redact.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { addDueVerifications } from '../../src/store/authenticity/verifications.ts';
import { readReply } from '../../src/archive/commands/read-reply.ts';
import { tie } from '../../src/archive/contributors/addresses.ts';
import { askForLink } from '../../src/archive/contributors/links.ts';
import { addWatch } from '../../src/archive/contributors/watches.ts';
import { deliverLive } from './live-mail.ts';

/** Gives the archive of `useProject` something of every kind. */
export async function fillEveryTable(project) {
  const { store } = project;
  await addWebhook(store, { url: 'https://ci.example.org/hook' });
  await addFollow(
    store,
    { kind: 'pipermail', url: 'https://lists.example.org/dev/', manifestUrl: null },
    { list: 'dev' },
  );
  await startSession(store, (await createToken(store, 'ci', ['checks'])).token);
  await store.write(async (db) => {
    await saveAttempts(db, 1, [{ event: null, started: 1, milliseconds: 2, status: 200, error: null }]);
    await saveMailbox(db, 'ada@mail.example.org/INBOX', {
      generation: 7,
      position: 42,
      history_end: 0,
      skipped: '{"not-list-mail":1}',
    });
  });
  const files = { 'lib/link.c': source('link').replaceAll('log_', 'trace_') };
  const review = mail({
    id: 'review@example.org',
    from: 'Grace Hopper <grace@example.org>',
    subject: 'Re: [PATCH v1 1/2] port',
    parents: ['lost@example.org', 'port-0@example.org', 'port-1@example.org'],
    body: 'Reviewed-by: Grace Hopper <grace@example.org>\n',
  });
  const others = [
    mail({
      id: 'fix@example.org',
      subject: '[PATCH] uart: mend the tracing',
      body: `Based-on: <trace@example.org>\nFixes: 0123456789ab ("link: trace")\n${patchBody(diff('src/uart.c').replaceAll('tbl_size', 'rate'))}`,
    }),
    mail({
      id: 'tested@example.org',
      from: 'Bob Kahn <bob@home.example.org>',
      subject: 'Re: [PATCH] uart: mend the tracing',
      parents: ['fix@example.org'],
      body: 'Tested-by: Bob Kahn <bob@example.org>\n',
    }),
    added('added', 'port: count the lanes', 'fabric-next'),
    mail({ id: 'gone@example.org' }),
    mail({ id: 'orphan@example.org', parents: ['lost@example.org'] }),
    mail({ id: 'deep@example.org', ...TOO_DEEP }),
  ];
  const mails = [...series('port'), ...series('port', { version: 2 }), review, ...others];
  await project.add([...mails, project.patch('trace', 'link: trace', files)], 'dev', true);
  await removeMail(store, ['gone@example.org']);
  const spam = mail({ id: 'spam@example.org' });
  await project.add([spam, mail({ id: 'shy@example.org', headers: { 'X-No-Archive': 'yes' } })]);
  const withdrawn = { prefix: 'inbox', mails: [{ raw: spam, size: spam.length, origin: 'inbox' }] };
  await importMail(store, extract, fileSource([{ notice: { withdrawn } }]), { list: 'dev', isNews: false });
  project.repo.commit('link: trace', files);
  project.repo.commit('Name Grace', {
    MAINTAINERS: 'LINKS\nM: grace@example.org\nF: lib/\n',
    '.keys/ed25519/example.org/grace/default': `${'A'.repeat(43)}=`,
  });
  project.repo.git(['checkout', '--quiet', '-b', 'next']);
  project.repo.commit('Add lanes', { 'lanes/lane.c': 'int lane;\n' });
  project.repo.git(['checkout', '--quiet', '-']);
  await project.sync();
  await store.write(async (db) => replaceRespaced(db, [], [(await requireMail(db, 'fix@example.org')).id]));
  await addReporter(store, { list: 'dev', address: 'max@example.org' }, 'operator');
  await declareProject(store, { list: 'dev', name: 'uart', prefixes: ['uart'], paths: [] });
  await moveSeries(store, 'fix@example.org', 'uart', 'max');
  await applyAliasSetting(store, [['grace@home.example.org', 'grace@example.org']]);
  await chooseCopy(store, extract, 'port-0@example.org', 1);
  await correct(store, 'port-v2-2@example.org', {
    kind: 'revises',
    target: 'fix@example.org',
    note: null,
    by: 'max',
    force: true,
  });
  const target = { messageId: 'port-1@example.org', wholeSeries: false };
  await triage(store, [target], { state: 'rejected', note: 'Too slow', by: 'max' });
  await triage(store, [target], { delegate: 'ci', by: 'max' });
  await requestRetest(store, target.messageId, { context: 'build' }, 'max');
  await confirmReview(store, 'tested@example.org', { verdict: 'confirmed', by: 'max' });
  await adoptBundle(store, {
    id: 7,
    list: 'dev',
    owner: 'ci',
    name: 'next',
    public: true,
    patches: [target.messageId],
  });
  await store.write((db) =>
    setProjectFields(db, { message_id: target.messageId, list: 'dev' }, { archived: true }, 'max'),
  );
  await store.write((db) =>
    db.insertInto('patchwork_migrated').values({ field: 'state 1', value: 'x' }).execute(),
  );
  await updateProject(store, 'dev', { web_url: 'https://example.org/' }, 'max');
  await setRule(store, { list: 'dev', path: 'doc/', delegate: 'ci' }, 'max');
  const volume = { name: 'dev', volume: '2020-March', host: '', list: 'dev', digest: '', listed: 1 };
  await store.write((db) =>
    saveVolume(db, { ...volume, error: null, retry_at: null }, [[1, target.messageId]]),
  );
  await hashSomeIds(store);
  await project.add([mail({ id: 'advert@example.org' })]);
  await hideMail(store, ['advert@example.org'], { by: 'max' });
  await blockSender(store, { sender: '@spam.example.org' }, { by: 'max' });
  await redact(store, extract, ['Nobody Here'], { by: 'max' });
  const said = (id, result) =>
    mail({
      id,
      headers: { 'Authentication-Results': `mx.example.org; dkim=${result} header.d=example.org` },
    });
  const checked = [said('signed@example.org', 'pass'), said('forged@example.org', 'fail')];
  await deliverLive(store, { address: 'off' }, checked, { trustedMailServers: ['mx.example.org'] });
  await confirmReview(store, 'forged@example.org', { verdict: 'confirmed', by: 'max' });
  await indexAllPending(store, extract);
  await store.write((db) => addDueVerifications(db, [1], 0));
  const command = { parents: ['fix@example.org'], date: new Date().toUTCString(), subject: 'Re: uart' };
  const withdrawals = ['read', 'unread'].map((id) =>
    mail({ ...command, id: `${id}@example.org`, body: `patchtrail: withdraw ${id}\n` }),
  );
  await deliverLive(store, { address: 'off' }, withdrawals);
  await readReply(store, 'read@example.org', { sendsMail: true });
  await store.write((db) =>
    askForLink({ db, now: Date.now() }, { purpose: 'sign-in', address: 'ada@example.org', subject: '/' }),
  );
  await addWatch(store, 'ada@example.org', { kind: 'series', what: 'fix@example.org', format: 'mail' });
  await store.write((db) => tie(db, 'ada@example.org', 'ada@home.example.org'));
  await setList(store, 'dev', { description: 'Ports', clonable: true });
  await extendLog(store, 'dev');
  await addCheck(store, target, { context: 'build', state: 'fail' }, 'ci');
}
