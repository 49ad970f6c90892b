import { projectRoot } from "./nyl.ts";

/** The fenced blocks of one of the project's pages. A block's `title` names the file that it shows. */
export function blocksOf(page) {
  const text = Deno.readTextFileSync(`${projectRoot}/${page}`);
  return [...text.matchAll(/^```(\w*)(?: title="(.*)")?\n([^]*?)^```$/gm)]
    .map(([, language, title, body]) => ({ language, title, body }));
}

export const pages = [
  "README.md",
  ...[...Deno.readDirSync(`${projectRoot}/docs`)].map(({ name }) => `docs/${name}`).sort(),
];
