import { isUtf8 } from 'node:buffer';
import { contradictsLabel, encodedWordsOf } from './charset.ts';
import { MAX_UNPACKED_BYTES } from './limits.ts';
import type { Mail } from './mail.ts';

/** Something about a mail that its reader should know. Programs go by `code`; the message may be reworded. */
export interface Warning {
  code: string;
  message: string;
}

const CHARSET: Warning = {
  code: 'charset',
  message:
    'some text is not in the charset that the mail declares, or in one that is not read, so characters may be shown wrongly',
};

const DIGEST: Warning = {
  code: 'digest',
  message: 'the mail is a digest of other mails, so its diffs and trailers do not count',
};

const LEFT_PACKED: Warning = {
  code: 'left-packed',
  message: `a compressed attachment was not read: it is damaged, is not a single file in gzip or bzip2 format, or the mail unpacks to over ${MAX_UNPACKED_BYTES / 1024 / 1024} MB`,
};

function hasWrongCharset({ header, texts }: Mail): boolean {
  return (
    texts.some(({ bytes, part }) => !part.isRestored && contradictsLabel({ bytes, charset: part.charset })) ||
    !isUtf8(header.written(['from', 'subject'])) ||
    [header.value('from'), header.value('subject')].some(
      (value) => value.includes('=?') && contradictsLabel(encodedWordsOf(value)),
    )
  );
}

/** Checking a charset decodes the text again, so this is left to those who show the warnings. */
export function warningsOf(mail: Mail): Warning[] {
  return [
    ...(hasWrongCharset(mail) ? [CHARSET] : []),
    ...(mail.isDigest ? [DIGEST] : []),
    ...(mail.hasLeftPacked ? [LEFT_PACKED] : []),
  ];
}
