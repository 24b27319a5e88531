// The package's entry loads SPF, BIMI and an HTTP client too, and its types leave out these two files.
declare module 'mailauth/lib/dkim/verify.js' {
  export function dkimVerify(
    input: NodeJS.ReadableStream,
    options: { resolver(name: string): Promise<string[][]>; curTime: Date },
  ): Promise<{ results: { signingHeaders?: { keys: string }; status: { result: string } }[] }>;
}

declare module 'mailauth/lib/tools.js' {
  const tools: { getAlignment: (fromDomain: string, domains: string[]) => object | false };
  export default tools;
}
