import { builtins } from "./builtins.ts";
import { collectionFunctions } from "./collection_functions.ts";
import { encodingFunctions } from "./encoding_functions.ts";
import type { GoFunction } from "./function.ts";
import { numberFunctions } from "./number_functions.ts";
import { patternFunctions } from "./pattern_functions.ts";
import { textFunctions } from "./text_functions.ts";

const defined = Object.entries({
  ...builtins,
  ...textFunctions,
  ...patternFunctions,
  ...numberFunctions,
  ...collectionFunctions,
  ...encodingFunctions,
});

/** Sprig has these under a second name too, such as `mustFirst`. Both forms fail alike here. */
const WITH_MUST_FORM = new Set(
  ("append push prepend first last rest initial reverse uniq without has compact slice merge mergeOverwrite deepCopy " +
    "toJson toPrettyJson toRawJson regexMatch regexFind regexFindAll regexReplaceAll regexReplaceAllLiteral " +
    "regexSplit").split(" "),
);

/**
 * Go's own functions, those that Argo CD adds, and the part of Sprig whose result depends on the arguments alone and
 * that ApplicationSets use.
 */
export const FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map([
  ...defined,
  ...defined.filter(([name]) => WITH_MUST_FORM.has(name))
    .map(([name, definition]) => [`must${name[0].toUpperCase()}${name.slice(1)}`, definition] as const),
]);

/** The functions that Argo CD has up to 3.5, and nyl does not. Any name that is in neither list fails a template there. */
export const OTHER_FUNCTIONS: ReadonlySet<string> = new Set(
  ("abbrev abbrevboth add1f addf ago b32dec b32enc bcrypt biggest buildCustomCert call camelcase chunk date " +
    "dateInZone dateModify date_in_zone date_modify decryptAES derivePassword divf duration durationRound " +
    "encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert " +
    "genSignedCertWithKey hello htmlDate htmlDateInZone htpasswd initials js kebabcase maxf minf mulf mustChunk " +
    "mustDateModify mustToDate must_date_modify now osBase osClean osDir osExt osIsAbs plural randAlpha " +
    "randAlphaNum randAscii randBytes randInt randNumeric round semver seq sha1sum sha512sum shuffle snakecase " +
    "subf swapcase toDate toDecimal trimall typeIs typeIsLike typeOf unixEpoch untitle urlJoin urlParse uuidv4 " +
    "wrap wrapWith").split(" "),
);
