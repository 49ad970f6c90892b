// Answers for a path: who reads this?

import { accountOf, type Survey } from "../change/account.ts";

/** `survey` has the path as its only changed one. */
export function explainPath(survey: Survey): string[] {
  const [path] = survey.changed;
  const { readers, reached } = accountOf(survey);
  const possible = new Map(reached.map((it) => [inEnvironment(it), it]));
  const certain = new Set(readers.get(path)?.map(inEnvironment)).difference(possible);
  if (certain.size + possible.size === 0) return [path, "  Nothing reads it, so it is not deployed."];
  return [
    path,
    ...certain.size > 0 ? ["  Read by:"] : [],
    ...Array.from(certain, (name) => `    ${name}`),
    ...possible.size > 0 ? ["  May be read by what is not previewed:"] : [],
    ...[...possible].flatMap(([name, { reason, remedy }]) => [`    ${name}: ${reason}`, `      ${remedy}`]),
  ];
}

function inEnvironment({ name, environment }: { name: string; environment: string | undefined }): string {
  return environment === undefined || environment === name ? name : `${name} in ${environment}`;
}
