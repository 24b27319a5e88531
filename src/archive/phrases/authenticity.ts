export const VERIFIED_BY = {
  dkim: "verified by the DKIM signature of the sender's domain",
  server: "verified by the archive's mail server",
  patatt: "verified by the sender's patatt signature",
  maintainer: 'confirmed by a maintainer',
};

export const WHY_SUSPECT =
  "this sender's mail otherwise verifies, and this one does not, so it may be forged";
