// All tests that need a browser run from this file, so that they share one browser and one site.
import { useBrowser } from '../support/browser.ts';
import { smtpSettings } from '../support/contributors.ts';
import { HOSTILE_MAILS } from '../support/hostile.ts';
import { useSite } from '../support/site.ts';
import { startSmtp } from '../support/smtp.ts';
import { accessibilityTests } from './pages/accessibility.ts';
import { CONTRIBUTOR_MAILS, contributorTests } from './pages/contributors.ts';
import { hostileMailTests } from './pages/hostile.ts';
import { moderationTests } from './pages/moderation.ts';
import { READING_MAILS, readingTests } from './pages/reading.ts';
import { REMARK_MAILS, remarkTests } from './pages/remarks.ts';
import { triageTests } from './pages/triage.ts';
import { wholeFileTests } from './pages/whole-file.ts';

const smtp = await startSmtp();
afterAll(() => smtp.stop());
const site = useSite(
  () => [...HOSTILE_MAILS, ...READING_MAILS, ...REMARK_MAILS, ...CONTRIBUTOR_MAILS],
  smtpSettings(smtp),
);
const visit = useBrowser(site);

describe('reading', () => {
  readingTests(site, visit);
});
describe('remarks', () => {
  remarkTests(visit);
});
describe('hostile mail', () => {
  hostileMailTests(site, visit);
});
describe('accessibility', () => {
  accessibilityTests(site, visit);
});
describe('triage', () => {
  triageTests(site, visit);
});
describe('contributors', () => {
  contributorTests(site, visit, smtp);
});
describe('moderation', () => {
  moderationTests(site, visit);
});
describe('the whole file', () => {
  wholeFileTests(site, visit);
});
