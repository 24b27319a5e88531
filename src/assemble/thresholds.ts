// The numbers that decide which mails form a series, and which series is a revision of which.
//
// They were set by judgement while reading the links found in linux-rdma (2019, 2020) and LTP (2020). Only the
// rules as a whole were measured, so after any change repeat the method under "Revisions" in docs/benchmarks.md.
//
// LINES, TITLE and FILES are shares from 0 to 1: of the changed lines, title words or files that two sides have
// in common. Each is a minimum. The more that other evidence says, the lower it is.

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** The longest times between two mails or series. */
export const WINDOW_MS = {
  /** Nobody rewrites a patch this fast, so "v1" and "v2" are then parts of one sending. */
  TOO_SOON_TO_REVISE: MINUTE_MS,
  /** git send-email dates the mails of a series a second apart, and a slow server adds to that. */
  ONE_BURST: 5 * MINUTE_MS,
  /** Within one sending, a different version or total is the sender's mistake and starts no new series. */
  ONE_SENDING: 30 * MINUTE_MS,
  /** Patches that are sent by hand, one at a time, can be this far apart. */
  UNTHREADED: 12 * HOUR_MS,
  /** Authors keep working in the same files, so shared files alone say something only briefly. */
  FILES_ALONE: 7 * DAY_MS,
  /** Weak evidence counts only while the review of the earlier series is likely to be going on. */
  RECENT: 30 * DAY_MS,
  /** After this, similar lines or a stock title such as "remove unused fields" are taken for new work. */
  SIMILAR: 120 * DAY_MS,
  /** Series further apart need more than a shared file to be compared, and strong evidence to be linked. */
  COMPARED: 400 * DAY_MS,
};

/** Two patches rarely get a title of this many words by chance, as they do "fix a typo". */
export const DISTINCTIVE_TITLE_WORDS = 5;

/** For two series that share a title. */
export const BY_TITLE = {
  /** A title that may have been reused or borrowed needs some lines to confirm it. */
  CONFIRMING_LINES: 0.2,
  /** A patch under "Re:" needs more, because a fix on top has its parent's title and a few of its lines. */
  LINES_UNDER_BORROWED_TITLE: 0.3,
  /** After `WINDOW_MS.COMPARED` and with no next version, the title may be on a new change to the same file. */
  LINES_MUCH_LATER: 0.5,
};

/** For two patches that share a file, under any titles and in series that may have little else in common. */
export const BY_PATCH = {
  /** One author's patches with so many lines in common are the same change, however far apart. */
  LINES: 0.8,
  /** Where each patch has a file of its own, only nearly all lines show that the file was renamed. */
  LINES_IF_FILES_DIFFER: 0.95,
  /** A change of fewer lines than this can be made twice by chance, so it needs a similar title too. */
  DISTINCTIVE_LINES: 4,
  /** Half of the words are left when a title is reworded. */
  SIMILAR_TITLE: 0.5,
  /** Within `WINDOW_MS.COMPARED`, a title that was hardly changed makes up for fewer lines. */
  REWORDED: { LINES: 0.6, TITLE: 0.6 },
  /** These are enough only in the author's higher version, with a similar title and within `WINDOW_MS.SIMILAR`. */
  FEWEST_LINES: 0.3,
  /** The later series names the earlier one or its author, so the lines need only confirm that. */
  LINES_IF_NAMED: 0.35,
  /** People also link the work that they build on, so another person's link under a new title needs more. */
  LINES_IF_ONLY_LINKED: 0.6,
};

/** For a higher version that its author sent in reply. */
export const BY_REPLY = {
  /** With no file in common, the title must show that the reply is about the same work. */
  TITLE: 0.4,
  /** With no higher number, a diff below this share of the earlier one's size is a fix-up, whatever it is called. */
  SIZE: 0.3,
};

/** For one author's series that share a file, under different titles. */
export const BY_SIMILARITY = {
  /** The version says that something was revised, so the lines need only say what. */
  LINES_IF_VERSION_RISES: 0.35,
  /** With the same version, only nearly the same change is a resend, and all three shares must hold. */
  RESEND: { LINES: 0.7, FILES: 0.5, TITLE: 0.3 },
};

/** For an author's next version that was both rewritten and renamed. Each entry is enough by itself. */
export const BY_CIRCUMSTANCE = {
  /** Review can move a fix to another file. The reply is the evidence, and a word or so confirms it. */
  MOVED_IN_REPLY: { TITLE: 0.1 },
  /** Once the earlier series is no longer recent, the title must be nearly the same. */
  LATE: { TITLE: 0.7 },
  /** Or a higher version in exactly the same files must keep some of the lines. */
  LATE_REWRITE: { LINES: 0.2, FILES: 1 },
  /** Most of the title needs only one shared file. */
  CLOSE_TITLE: { TITLE: 0.6 },
  /** More shared files make up for less of the title. */
  TITLE_AND_FILES: { TITLE: 0.4, FILES: 0.5 },
  /** What follows an RFC in its files is often further work, so both lines and title must agree a little. */
  AFTER_RFC: { LINES: 0.15, TITLE: 0.2 },
  /** A rewrite usually keeps a few lines. */
  FEW_LINES: { LINES: 0.15 },
  /** Two changes seldom touch exactly the same several files. */
  SAME_FILES: { FILES: 1, TITLE: 0.25 },
  /** This is the weakest evidence, and counts only within `WINDOW_MS.FILES_ALONE`. */
  SOON_AFTER: { FILES: 0.5, TITLE: 0.1 },
  /** Another person's next version under a new title has only the change to show for it. */
  TAKEN_OVER: { LINES: 0.7, FILES: 0.5 },
};

/** For deciding whether a revision supersedes all of the earlier series, or only some of its patches. */
export const SUPERSEDES = {
  /** When more than this share of the patches come again, the rest are taken to have been dropped. */
  RESENT_PATCHES: 0.5,
  /** So much of the same change is the same series, however it is now divided. */
  LINES: 0.5,
  /** With fewer lines, another person supersedes only the patches whose titles come again. */
  LINES_FROM_ANOTHER_ADDRESS: 0.35,
  /** With fewer lines, the later series needs this many patches for each earlier one, and one of the next two. */
  SIZE: 0.5,
  /** These lines show that an author who skipped a version is still counting the same series. */
  LINES_IF_VERSION_SKIPS: 0.2,
  /** A similar title shows that it is the same series, or which patch came back under a new title. */
  TITLE: 0.4,
};

/** When less than this share of a series' titles come again months later, they are stock titles. */
export const FEW_RESENT_PATCHES = 0.5;

/** For a new version of single patches, sent in reply to their series. */
export const REPLACEMENT = {
  /** Fewer lines than this are a fix on top of the patch, and do not replace it. */
  LINES: 0.3,
  /** More than this share of the series, starting at the first patch, is a new version of all of it. */
  MAX_PATCHES: 0.5,
};

/** For the score that pairs the patches of two revisions. The share of changed lines has a weight of 1. */
export const PAIRING = {
  /** The same title outweighs lines and files together. */
  SAME_TITLE_SCORE: 2,
  /** Files mostly break ties, since the patches of one series often touch the same ones. */
  FILES_DIVISOR: 10,
  /** Shared files alone cannot reach this score. */
  MIN_SCORE: 0.15,
};

/** For a series that someone else sends again, or that only a display name connects with its first sender. */
export const BY_ANOTHER_ADDRESS = {
  /** A name or a change-id is easy to copy, so the change itself must show that it is the same work. */
  LINES: 0.2,
};

/** Limits on review trailers, far above what real mail has. */
export const MAX_REVIEWS = { IN_ONE_MAIL: 20, OF_ONE_PATCH: 100 };

/** A record lists at most this many missing patches, since any mail can call itself 1/9999. */
export const MAX_MISSING_LISTED = 200;

/** Limits that keep the work linear. They do not express any likeness. */
export const MAX_COMPARED = {
  /** A mail tries to join only this many of the latest series, though thousands may answer one mail. */
  OPEN_SERIES: 16,
  /** A series is compared with this many on either side in time, though thousands may share its title. */
  SERIES_EACH_SIDE: 32,
  /** This many patches of two series are compared with each other. The rest are matched by title alone. */
  PATCHES: 100,
};
