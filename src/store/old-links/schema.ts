/** A volume of a pipermail archive. `name` is the list's name there, and `host` is empty if it is not known. */
export interface VolumeKey {
  name: string;
  volume: string;
  host: string;
}

export interface OldLinkTables {
  /** How the reading of each volume's numbers went. */
  pipermail_volumes: VolumeKey & {
    list: string;
    /** What the follow had read of the volume at the time. Empty for one that was read from disk. */
    digest: string;
    /** How many mails its page lists. */
    listed: number;
    error: string | null;
    /** When to read the page again, even if the volume has not changed. */
    retry_at: number | null;
  };
  pipermail_numbers: VolumeKey & { number: number; message_id: string };
  /** The start of HyperKitty's hash of each copy's Message-ID, or 0. Copies get their rows in the order of their ids. */
  id_hashes: { raw: number; hash: number };
}
