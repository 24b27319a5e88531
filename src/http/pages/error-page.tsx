import { STATUS_CODES } from 'node:http';
import { ALL_LISTS, linksOf } from '../links.ts';
import { Layout } from './layout.tsx';

const NEXT_STEPS: Record<number, string | undefined> = {
  400: 'Check the address, or start again from the search box.',
  401: 'This archive is private. Reload the page, and give a token from its operator as the password.',
  403: 'Ask the operator of this archive for a token that can read it.',
  404: 'If the mail is new, it may not have arrived yet. You can search for part of its Message-ID with m:, or for its subject.',
  429: 'Wait a minute and try again.',
};

export function errorPage(status: number, message: string) {
  const title = STATUS_CODES[status] ?? 'Error';
  return (
    <Layout title={title} links={linksOf(ALL_LISTS)}>
      <h1>{title}</h1>
      <p class="notice">{message.charAt(0).toUpperCase() + message.slice(1)}.</p>
      <p>
        {NEXT_STEPS[status] ??
          'Try again in a moment, and tell the operator of this archive if the error persists.'}{' '}
        <a href="/">See all lists.</a>
      </p>
    </Layout>
  );
}
