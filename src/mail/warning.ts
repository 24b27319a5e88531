/** Something about a mail that its reader should know. Programs go by `code`; the message may be reworded. */
export interface Warning {
  code: string;
  message: string;
}
