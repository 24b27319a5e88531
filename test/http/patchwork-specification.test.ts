import { useArchive } from '../support/archive.ts';
import { mail, patchBody, series } from '../support/mail.ts';
import { hasSpecifications, loadSpecification, servePatchworkApi } from '../support/patchwork.ts';

const archive = useArchive();
const MAILS = [
  ...series('port'),
  mail({
    id: 'on-patch@example.org',
    subject: 'Re: port',
    parents: ['port-1@example.org'],
    headers: { Received: 'by a\nReceived: by b' },
  }),
  mail({
    id: 'on-cover@example.org',
    subject: 'Re: port',
    parents: ['port-0@example.org'],
    from: null,
    body: '',
  }),
  mail({
    id: 'long@example.org',
    subject: `[PATCH] ${'long '.repeat(80)}`,
    date: null,
    from: 'bob@example.org',
    body: patchBody(),
  }),
  mail({
    id: 'pull@example.org',
    subject: '[GIT PULL] fixes',
    body: 'Please pull from:\n\n  git://example.org/dev.git fixes\n',
  }),
];
const GOOD = {
  state: 'accepted',
  archived: true,
  addressed: true,
  first_name: 'Ada',
  web_url: 'https://example.org/',
};
const BAD = {
  state: 'done',
  archived: 'maybe',
  addressed: 'maybe',
  first_name: 'a'.repeat(31),
  web_url: 'here',
  public: 'maybe',
};

// The OpenAPI files are Patchwork's, so they are kept outside the project.
(hasSpecifications ? describe : describe.skip)("Patchwork's specification (needs ../shared)", () => {
  test.each(['1.0', '1.1', '1.2', '1.3'])(
    "every answer of API %s is valid, and has that version's fields",
    async (version) => {
      await archive.add(MAILS, 'dev', true);
      const { call, get, patch } = await servePatchworkApi(archive.store);
      const { operations, schemas, problemsOf } = loadSpecification(version);
      const [first, [cover], [user]] = [await patch('port-1'), await get('covers/'), await get('users/')];
      await call('PATCH', first.url, { delegate: user.id, related: [(await patch('port-2')).id] });
      await call('POST', 'v1/messages/port-1@example.org/checks', {
        context: 'a build',
        state: 'fail',
        url: `https://example.org/${'a'.repeat(300)}`,
      });
      await call('POST', 'bundles/', { name: 'first', patches: [first.id], public: true });
      await call('PATCH', first.url, { state: 'deferred' });
      const idsOf = async (path) => (await get(path)).map(({ id }) => id);

      const problems = [];
      for (const operation of operations) {
        const { method, path } = operation;
        const [, , , collection, id, child, childId] = path.split('/');
        const root = `${version}/${collection ?? ''}`;
        const parent = `${root}/${collection === 'covers' ? cover.id : first.id}/${child}`;
        const targets = childId
          ? (await idsOf(parent)).map((each) => `${parent}/${each}/`)
          : child
            ? [parent]
            : id
              ? (await idsOf(root)).map((each) => `${root}/${each}/`)
              : [collection === 'events' ? `${root}/?per_page=250` : root];
        const expectAnswer = async (status, target, payload?, headers?) => {
          const answer = await call(method, target, payload, headers);
          const wrong =
            answer.statusCode === status
              ? problemsOf(operation, answer)
              : [`${answer.statusCode}, not ${status}`];
          problems.push(...wrong.map((problem) => `${method} ${target}: ${problem}`));
        };
        expect(targets).not.toEqual([]);
        const body = method === 'GET' ? undefined : method === 'POST' ? { state: 'success' } : GOOD;
        for (const [at, target] of targets.entries()) {
          const bundle = collection === 'bundles' && body && { name: `${method} ${at}`, patches: [first.id] };
          await expectAnswer(method === 'POST' ? 201 : 200, target, bundle || body);
        }
        if (operation.responses[400]) await expectAnswer(400, targets[0], BAD);
        if (operation.responses[403]) await expectAnswer(403, targets[0], body, {});
        if (operation.responses[404]) await expectAnswer(404, targets[0].replace(/\d{9}/, '7'), body);
      }
      expect(problems).toEqual([]);

      for (const [schema, path] of Object.entries({
        PatchList: 'patches',
        CoverList: 'covers',
        Series: 'series',
        Project: 'projects',
        Bundle: 'bundles',
        EventBase: 'events',
        Person: 'people',
        User: 'users',
        Comment: `patches/${first.id}/comments`,
        Check: `patches/${first.id}/checks`,
      }))
        expect(Object.keys((await get(`${version}/${path}`))[0]).sort()).toEqual(
          Object.keys(schemas[schema].properties).sort(),
        );
    },
  );
});
