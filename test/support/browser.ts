import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const TABS = {
  plain: { javaScriptEnabled: false },
  scripted: {},
  // The policy is a second defence, so the markup must be sound without it.
  phoneWithoutPolicy: { bypassCSP: true, viewport: { width: 320, height: 700 } },
};

/** Returns `visit`, which opens a page of the site. Tests share the tabs, since a new one costs more than a test. */
export function useBrowser(site) {
  const tabs = new Map();
  let browser;
  beforeAll(async () => {
    const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
    browser = await chromium.launch({ executablePath, args: ARGS });
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.clearCookies())));
  afterAll(() => browser.close());

  return async function visit(path, tab: keyof typeof TABS = 'plain') {
    if (!tabs.has(tab)) tabs.set(tab, await browser.newPage(TABS[tab]));
    const page = tabs.get(tab);
    page.setDefaultTimeout(20_000);
    await page.goto(site.url + path);
    return page;
  };
}

/** Presses a button, and gives the status of the page that follows. */
export async function press(page, name) {
  const [response] = await Promise.all([
    page.waitForNavigation(),
    page.getByRole('button', { name }).first().click(),
  ]);
  return response.status();
}
