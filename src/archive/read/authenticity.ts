import { METHODS, type AuthenticityCode } from '../../store/authenticity/schema.ts';

export const AUTHENTICITY_RESULTS = ['suspect', 'unverified', 'verified'] as const;
export const VERIFIERS = [...METHODS, 'maintainer'] as const;

export interface Authenticity {
  result: (typeof AUTHENTICITY_RESULTS)[number];
  /** Null unless it is verified. */
  by: (typeof VERIFIERS)[number] | null;
}

export function toAuthenticity(code: AuthenticityCode): Authenticity {
  if (code === null || code === 'suspect') return { result: code ?? 'unverified', by: null };
  return { result: 'verified', by: code === 'confirmed' ? 'maintainer' : code };
}

/** A series is as authentic as its least authentic mail. */
export function leastAuthentic(mails: { authenticity: Authenticity }[]): Authenticity {
  const all = mails.map(({ authenticity }) => authenticity);
  const [least = toAuthenticity(null)] = AUTHENTICITY_RESULTS.flatMap(
    (wanted) => all.find(({ result }) => result === wanted) ?? [],
  );
  return least;
}
