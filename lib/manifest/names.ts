import * as v from "valibot";
import { once } from "../base/data.ts";
import { anyMapping, fields, mapOf } from "../base/schema.ts";

const LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
const SUBDOMAIN = `${LABEL}(?:\\.${LABEL})*`;
const WORD = "[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?";

export const NAME_PATTERN = new RegExp(`^(?=.{1,253}$)${SUBDOMAIN}$`);
export const NAME_RULE = 'A name has at most 253 lower-case letters, digits, "-" and ".", ' +
  "and starts and ends with a letter or digit.";

function matching(pattern: RegExp, what: string, rule: string): v.GenericSchema<string, string> {
  return v.pipe(
    v.string(),
    v.regex(pattern, ({ input }) => `${JSON.stringify(input)} is not a valid ${what}\n${rule}`),
  );
}

export const objectName = matching(NAME_PATTERN, "name", NAME_RULE);

export const namespaceName = matching(
  new RegExp(`^(?=.{1,63}$)${LABEL}$`),
  "namespace",
  'A namespace has 1 to 63 lower-case letters, digits and "-", and starts and ends with a letter or digit.',
);

const WORD_RULE = 'at most 63 letters, digits, "-", "_" and ".", and starts and ends with a letter or digit.';

const metadataKey = matching(
  new RegExp(`^(?:(?=[^/]{1,253}/)${SUBDOMAIN}/)?${WORD}$`),
  "key",
  `After an optional prefix such as example.com/, a key has ${WORD_RULE}`,
);

export const labels = mapOf(matching(new RegExp(`^(?:${WORD})?$`), "label", `A label has ${WORD_RULE}`), metadataKey);
export const annotations = mapOf(v.string(), metadataKey);

/** The metadata of one of nyl's resources, which stands for others. Its labels and annotations go nowhere. */
export const nylMetadata = once(() =>
  fields({
    name: objectName,
    namespace: v.nullish(namespaceName),
    labels: v.nullish(anyMapping),
    annotations: v.nullish(anyMapping),
  })
);
