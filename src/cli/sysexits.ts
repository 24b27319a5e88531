// The exit statuses of sysexits.h that a mail server's pipe understands.

/** The input is no mail that can be taken. */
export const EX_DATAERR = 65;
/** There is no such list. */
export const EX_NOUSER = 67;
/** The mail server keeps the mail, and tries again. */
export const EX_TEMPFAIL = 75;
