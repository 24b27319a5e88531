const DIFFSTAT_LINE =
  /^ \S.{0,300}\| +(?:\d+(?: [+-]+)?|Bin\b.*) *$|^ \d+ files? changed|^ (?:create|delete) mode \d|^ rename .{0,300}%\)$/;

/** Whether a line is of the summary that git puts above a diff. */
export const isDiffstatLine = (line: string) => DIFFSTAT_LINE.test(line);
