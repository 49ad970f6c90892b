import { fail } from "../../base/fault.ts";
import { guardExpression, type Guarding } from "./guard.ts";
import { splitAtCommas, type Token } from "./tokens.ts";

const indexOf = (tokens: readonly Token[], ...texts: string[]): number => {
  const index = tokens.findIndex(({ text }) => texts.includes(text));
  return index === -1 ? tokens.length : index;
};

/** How many tokens at the start of a statement declare names, rather than use them. */
function declarationLength(tokens: readonly Token[]): number {
  switch (tokens[0]?.text) {
    case "for":
      return indexOf(tokens, "in");
    case "set":
      return indexOf(tokens, "=", "|");
    case "macro":
      return 3;
    case "call":
      return tokens[1]?.text === "(" ? 2 : 1;
    case "block":
    case "endblock":
      return tokens.length;
    default:
      return 1;
  }
}

/** The names that a statement binds. */
export function namesBoundBy(tokens: readonly Token[]): string[] {
  return namesIn(tokens.slice(1, tokens[0]?.text === "with" ? undefined : declarationLength(tokens)));
}

/** The names in a list such as `a, (b, c), d = 1`. An attribute, as in `ns.total`, is not one. */
function namesIn(tokens: readonly Token[]): string[] {
  return splitAtCommas(tokens).flatMap((part) => part.slice(0, indexOf(part, "=", ".")))
    .flatMap(({ text, inner }) => inner ? namesIn(inner) : [text]);
}

/** The text of a statement, with the references in its expressions guarded. */
export function guardStatement(tokens: readonly Token[], guarding: Guarding): string {
  const keyword = tokens[0]?.text;
  if (["include", "import", "from", "extends"].includes(keyword)) {
    fail(`a template cannot ${keyword === "from" ? "import" : keyword} another`, {
      hint: "List the other file under spec.include in the NylRelease.",
    });
  }
  const length = declarationLength(tokens);
  const declaration = tokens.slice(0, length).map((token) => declare(token, guarding)).join(" ");
  if (keyword !== "filter") return ` ${declaration}${guardExpression(tokens.slice(length), guarding)}`;
  // What follows `filter` is the rest of a pipeline.
  return ` filter ${guardExpression([{ type: "operator", text: "|" }, ...tokens.slice(1)], guarding).slice(2)}`;
}

/** A name being declared, or a bracket of them, in which only defaults are expressions. */
function declare({ text, inner }: Token, guarding: Guarding): string {
  if (text !== "(" || !inner) return text;
  const parts = splitAtCommas(inner).map(([name, ...rest]) =>
    declare(name, guarding) + guardExpression(rest, guarding)
  );
  return `(${parts.join(", ")})`;
}
