// The numbers that decide whether a patch became a commit.
//
// They were adjusted on 418 LTP commits whose trailers name their mail. Only the rules as a whole were measured,
// so after any change repeat the method under "Landing" in docs/benchmarks.md.
//
// LINES, CONTEXT, TITLE and FILES are shares from 0 to 1: of the changed lines, context lines, title words or
// files that the patch and the commit have in common. Each is a minimum.

const DAY_MS = 86_400_000;

/** A commit may be this much older than its mail: maintainers post what they have committed, and clocks are wrong. */
export const MAX_POSTED_LATE_MS = 2 * DAY_MS;
/** After two years, a commit that is only similar is taken for new work. */
export const MAX_WAIT_MS = 730 * DAY_MS;

/** Sizes of a change, in changed lines. */
export const SIZE = {
  /** Smaller changes recur by chance, so they need their context, author or title to agree as well. */
  DISTINCTIVE: 6,
  /** A change of this size is recognised even under another author and title. */
  UNIQUE: 20,
};

/** Authors reuse short titles such as "Fix a leak", but rarely one of this many words. */
export const DISTINCTIVE_TITLE_WORDS = 6;

/** A maintainer who rewords a title usually keeps this much of it. */
export const SIMILAR_TITLE = 0.5;
/** A small change with this much of its context is taken to be at the same place. */
export const SIMILAR_CONTEXT = 0.3;
/** An edited patch usually keeps this many of its files, unlike other work that overlaps with it. */
export const SIMILAR_FILES = 0.5;

/** For a commit whose trailer names the mail. The link may be to a report, or to a patch that it fixes. */
export const LINKED = {
  /** With this many lines, the commit is the patch whoever its author is. */
  LINES: 0.5,
  /** The author's own commit to a shared file needs only one of these two. */
  OWN_LINES: 0.25,
  OWN_TITLE: 0.8,
};

/** The share of lines that an edited patch must keep. The more that else agrees, the lower it is. */
export const EDITED_LINES = {
  /** With these lines, an equal author date shows that this mail was applied, even under another name or path. */
  CONFIRMING_DATE: 0.5,
  /** The mail is known to have been applied, so even a reworded title needs few lines. */
  APPLIED_MAIL: 0.3,
  /** In a small change one edited line is a large share, so a close title lowers the bar. */
  SMALL: { CLOSE_TITLE: 0.3, SIMILAR_TITLE: 0.5 },
  /** Authors send much related work, so the less the titles agree, the more the lines must. */
  SAME_AUTHOR: { SAME_TITLE: 0.3, SIMILAR_TITLE: 0.5, OTHER_TITLE: 0.7 },
  /** Two people can solve one problem in much the same way, so another author needs the most. */
  OTHER_AUTHOR: { SAME_TITLE: 0.6, OTHER_TITLE: 0.85 },
};

/** Outside the time for rework, no rule asks for fewer lines unless the title, the date or a link agrees. */
export const FEWEST_EDITED_LINES = Math.min(
  EDITED_LINES.APPLIED_MAIL,
  ...[EDITED_LINES.SMALL, EDITED_LINES.SAME_AUTHOR, EDITED_LINES.OTHER_AUTHOR].flatMap((each) =>
    Object.values(each),
  ),
);

/** The title of a small change counts as close when only about one word in four differs. */
export const CLOSE_TITLE = 0.75;

/** A commit that keeps little of a patch must follow it within this time, unless it has the author date. */
export const MAX_REWORK_WAIT_MS = 30 * DAY_MS;
/** The patches of a series are sent within this time of each other. */
export const SENT_TOGETHER_MS = 10 * 60_000;

/** For a commit by the patch's author that keeps too few lines to be called similar. */
export const REWORKED = {
  /** With this share of one side's lines in the other, it is contained there. The rest allows for edits. */
  CONTAINED: 0.8,
  /** A new title that still names the same part of the project keeps this many words. */
  SOME_TITLE: 0.1,
  /** Beside the author date and a shared file, this tells a retitled patch from the others of its series. */
  DATED_LINES: 0.1,
  /** A reworded title keeps this many of its words. */
  TITLE: 0.6,
  /** Another way to change the same lines still has the half of the patch that removes them. */
  KEPT_LINES: 0.5,
  /** The same title needs this many lines if the files were renamed, or the commit came late. */
  SOME_LINES: 0.3,
  /** A line such as `return 0;` recurs in a file, so this much context must show that it is the same one. */
  REDONE_CONTEXT: 0.25,
  /** A title of fewer words, such as "Fix a leak", says too little to stand in for the lines. */
  TITLE_WORDS: 4,
  /** A patch of a squash, or a commit of a split, has this share of lines that the others lack. */
  OWN_LINES: 0.5,
};

/** For a later commit, by anyone, that leaves a patch with nothing to do. */
export const OVERTAKEN = {
  /** A patch that removes less than this share of its changed lines mostly adds, and may only need a rebase. */
  REMOVED: 0.1,
  /** A commit has the same aim if it shares a word of the patch's topic, or this share of its added lines. */
  SOME_ADDED: 0.25,
  /** After this time, a commit that shares only a few lines or words is taken for other work. */
  SMALL_WAIT_MS: 270 * DAY_MS,
  /** A commit with less than this share of its files in the patch is a change to the whole tree. */
  COMMIT_FILES: 0.1,
  /** A title for the same job keeps this share of the topic, and at least `TOPIC_WORDS` words of it. */
  TOPIC: 0.75,
  TOPIC_WORDS: 2,
  /** So many words need no shared line or context, if the author's own commit follows soon. */
  TOPIC_WORDS_ALONE: 4,
  /** A new file is often listed in other build files by the time that it lands. No rule asks for fewer files. */
  FILES_IF_CREATED: 0.75,
};

/** A patch may be written against a tree this much older than its mail. */
export const MAX_BASE_AGE_MS = 180 * DAY_MS;
