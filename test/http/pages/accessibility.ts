import axe from 'axe-core';
import { press } from '../../support/browser.ts';

/** One path for each kind of page. Add yours here. */
const KINDS_OF_PAGE = [
  '/',
  '/fabric-dev/',
  '/fabric-dev/?view=review&q=auther:ada',
  '/fabric-dev/?view=all',
  '/fabric-dev/?view=activity',
  '/fabric-dev/?q=tbl_size+OR+auther:ada',
  '/fabric-dev/?q=a+(b&sort=date',
  '/fabric-dev/?q=retry+lanse',
  '/fabric-dev/?view=discussions',
  '/fabric-dev/_/help',
  '/fabric-dev/_/people/eli@example.org',
  '/fabric-dev/num-ports@example.org/',
  '/fabric-dev/config-leak@example.org/T/',
  '/fabric-dev/retry-v2-0@example.org/series/',
  '/fabric-dev/none@example.org/',
  '/_/sign-in',
];

/** Checks each document in turn in one page, since loading axe costs more than a check. All share one head. */
async function findSeriousFaults(page, documents: string[][]) {
  const faults = [];
  await page.evaluate(axe.source);
  for (const [colorScheme, rules] of [
    ['dark', { runOnly: ['color-contrast'] }],
    ['light', {}],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    for (const [name, html] of documents) {
      const violations = await page.evaluate(
        async ([markup, options]) => {
          const { title, body } = new DOMParser().parseFromString(markup, 'text/html');
          Object.assign(document, { title, body });
          return (await (window as any).axe.run(options)).violations;
        },
        [html, { ...rules, resultTypes: ['violations'] }],
      );
      for (const { id, impact, nodes } of violations)
        if (impact === 'serious' || impact === 'critical')
          faults.push(`${name} ${colorScheme} ${id}: ${nodes[0].html}`);
    }
  }
  return faults;
}

export function accessibilityTests(site, visit) {
  test('axe finds no serious fault on any kind of page, light or dark, signed in or not', async () => {
    const documents = [];
    for (const path of KINDS_OF_PAGE) documents.push([path, await (await site.get(path)).text()]);

    const { stdout: token } = await site.run(['token', 'create', 'max', '--email', 'ada@example.org']);
    const page = await visit('/_/sign-in?back=/dev/tabled@example.org/', 'scripted');
    const keep = async () => documents.push([page.url(), await page.content()]);
    await page.getByLabel('Token').fill(token.trim());
    await press(page, 'Sign in');
    await site.run(['delegate', 'tabled@example.org', 'none']);
    await page.getByLabel('Delegate', { exact: true }).selectOption('max');
    // The first press meets a conflict, and the second leads to the patch with its history.
    for (const name of ['Apply', 'Apply anyway']) {
      await press(page, name);
      await keep();
    }
    for (const path of ['/dev/_/mine', '/dev/?q=sweep&sort=date', '/_/account']) {
      await visit(path, 'scripted');
      await keep();
    }

    const control = ['control', '<title>Control</title><main><h1>Control</h1><button></button></main>'];
    expect(await findSeriousFaults(page, [...documents, control])).toEqual([
      'control light button-name: <button></button>',
    ]);
  });
}
