export const VERIFIED_BY = {
  dkim: "verified by the DKIM signature of the sender's domain",
  server: "verified by the archive's mail server",
  patatt: "verified by the sender's patatt signature",
  maintainer: 'confirmed by a maintainer',
};

/** The mark of a suspect mail in a line of text, whose reader may not know the word. */
export const MAY_BE_FORGED = 'may be forged';

export const WHY_SUSPECT =
  "this sender's mail otherwise verifies, and this one does not, so it may be forged";

/** Why a command needs a link. Its mail may well be verified, by a signature that leaves out what it answers. */
export const UNPROVEN = 'nothing proves that its sender gave it';
