// The history names someone who has no token by their address and their standing. No token can have such a name.
export const STANDINGS = ['author', 'maintainer'] as const;

export const actorName = (address: string, standing: (typeof STANDINGS)[number]) =>
  `${address} (${standing})`;

export const isByAddress = (actor: string) => /^\S+@\S+ \((?:author|maintainer)\)$/.test(actor);

export const isByAuthor = (actor: string) => isByAddress(actor) && actor.endsWith('(author)');
