import * as v from "valibot";
import { once } from "../base/data.ts";
import { anyMapping, fields, mapOf } from "../base/schema.ts";

const LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
const SUBDOMAIN = `${LABEL}(?:\\.${LABEL})*`;
const WORD = "[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?";
const WORD_HINT = 'at most 63 letters, digits, "-", "_" and ".", and starts and ends with a letter or digit.';

/** A form that Kubernetes asks of a text. */
export interface TextRule {
  /** What such a text is called. */
  what: string;
  pattern: Pick<RegExp, "test">;
  /** The rule in words. */
  hint: string;
}

type PatternRule = TextRule & { pattern: RegExp };

export const OBJECT_NAME: PatternRule = {
  what: "name",
  pattern: new RegExp(`^(?=.{1,253}$)${SUBDOMAIN}$`),
  hint: 'A name has at most 253 lower-case letters, digits, "-" and ".", and starts and ends with a letter or digit.',
};

export const NAMESPACE_NAME: PatternRule = {
  what: "namespace",
  pattern: new RegExp(`^(?=.{1,63}$)${LABEL}$`),
  hint: 'A namespace has 1 to 63 lower-case letters, digits and "-", and starts and ends with a letter or digit.',
};

export const LABEL_KEY: PatternRule = {
  what: "key",
  pattern: new RegExp(`^(?:(?=[^/]{1,253}/)${SUBDOMAIN}/)?${WORD}$`),
  hint: `After an optional prefix such as example.com/, a key has ${WORD_HINT}`,
};

export const LABEL_VALUE: PatternRule = {
  what: "label",
  pattern: new RegExp(`^(?:${WORD})?$`),
  hint: `A label has ${WORD_HINT}`,
};

export function matching({ what, pattern, hint }: PatternRule): v.GenericSchema<string, string> {
  return v.pipe(
    v.string(),
    v.regex(pattern, ({ input }) => `${JSON.stringify(input)} is not a valid ${what}\n${hint}`),
  );
}

export const objectName = matching(OBJECT_NAME);
export const namespaceName = matching(NAMESPACE_NAME);
export const labels = mapOf(matching(LABEL_VALUE), matching(LABEL_KEY));
export const annotations = mapOf(v.string(), matching(LABEL_KEY));

/** The metadata of one of nyl's resources, which stands for others. Its labels and annotations go nowhere. */
export const nylMetadata = once(() =>
  fields({
    name: objectName,
    namespace: v.nullish(namespaceName),
    labels: v.nullish(anyMapping),
    annotations: v.nullish(anyMapping),
  })
);
