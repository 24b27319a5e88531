import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { writeFiles } from '../sources/scratch.ts';
import { mbox } from './mail.ts';
import { freePort, startServer } from './processes.ts';

const PYTHON = '/usr/bin/python3';
const SETTINGS = `
SECRET_KEY = 'test'
ALLOWED_HOSTS = ['127.0.0.1']
SITE_ID = 1
USE_TZ = True
TIME_ZONE = 'America/New_York'
ROOT_URLCONF = 'site_urls'
INSTALLED_APPS = ['django.contrib.' + name for name in 'admin auth contenttypes sessions sites messages staticfiles humanize'.split()] + \\
  'hyperkitty django_mailman3 rest_framework django_gravatar compressor haystack django_extensions django_q allauth allauth.account allauth.socialaccount'.split()
MIDDLEWARE = ['django.contrib.sessions.middleware.SessionMiddleware', 'django.contrib.auth.middleware.AuthenticationMiddleware',
  'django.contrib.messages.middleware.MessageMiddleware']
TEMPLATES = [{'BACKEND': 'django.template.backends.django.DjangoTemplates', 'APP_DIRS': True, 'OPTIONS': {'context_processors': [
  'django.template.context_processors.request', 'django.contrib.auth.context_processors.auth',
  'django.contrib.messages.context_processors.messages', 'django_mailman3.context_processors.common', 'hyperkitty.context_processors.common']}}]
DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db'}}
STATIC_URL = '/static/'
STATIC_ROOT = 'static'
STATICFILES_FINDERS = ['django.contrib.staticfiles.finders.AppDirectoriesFinder', 'compressor.finders.CompressorFinder']
COMPRESS_ENABLED = False
HAYSTACK_CONNECTIONS = {'default': {'ENGINE': 'haystack.backends.simple_backend.SimpleEngine'}}
Q_CLUSTER = {'orm': 'default', 'timeout': 60, 'retry': 90}
MAILMAN_REST_API_USER = MAILMAN_REST_API_PASS = MAILMAN_ARCHIVER_KEY = 'none'
LOGIN_URL = 'account_login'
LOGOUT_URL = 'account_logout'
`;
const URLS = `
from django.urls import include, path
urlpatterns = [path('archives/', include('hyperkitty.urls')), path('', include('django_mailman3.urls')), path('accounts/', include('allauth.urls'))]
`;

/** Debian's HyperKitty on loopback, with the list dev@example.org and no Mailman behind it. */
export async function startHyperKitty(folder) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  writeFiles(folder, {
    'site_settings.py': `${SETTINGS}MAILMAN_REST_API_URL = '${origin}/none'\n`,
    'site_urls.py': URLS,
  });
  const options = { cwd: folder, env: { DJANGO_SETTINGS_MODULE: 'site_settings', LANG: 'C.UTF-8' } };
  const django = (...args) => promisify(execFile)(PYTHON, ['-m', 'django', ...args], options);
  await django('migrate');
  const server = await startServer(
    PYTHON,
    ['-m', 'django', 'runserver', '--noreload', `127.0.0.1:${port}`],
    port,
    options,
  );
  return {
    url: `${origin}/archives/list/dev@example.org/`,
    stop: () => server.stop(),
    add(mails) {
      const file = join(writeFiles(folder, { 'in.mbox': mbox(mails) }), 'in.mbox');
      return django(
        'hyperkitty_import',
        '-l',
        'dev@example.org',
        '--no-sync-mailman',
        '--since',
        '1960-01-01',
        file,
      );
    },
  };
}
