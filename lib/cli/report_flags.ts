/** The flags by which `diff` and `plan` shape their report, and writing it. */

import { extname, resolve } from "node:path";
import { fail, messageOf } from "../base/fault.ts";
import { host } from "../host/mod.ts";
import { formatReview, type Style } from "../report/format.ts";
import { withKinds } from "../report/kinds.ts";
import { SMALLEST_LIMIT } from "../report/markdown.ts";
import type { Review } from "../report/review.ts";
import { type Call, type Flags, UsageError } from "./command.ts";
import { print } from "./output.ts";
import { KIND_FLAGS, kindFilterFor } from "./render_flags.ts";

/** GitHub refuses a comment of more than 65,536 characters. The rest is room for a line of the user's own. */
const COMMENT_BYTES = 65_000;

const FORMATS_BY_EXTENSION = new Map<string, Style["format"]>([[".md", "markdown"], [".html", "html"], [
  ".json",
  "json",
]]);

/** A command adds `--output` itself, with the formats that it has. */
export const REPORT_FLAGS: Flags = {
  "save": { value: "FILE", repeatable: true, help: "Also write the report to this .md, .html or .json file" },
  "summary": { help: "Name the objects that differ, without their lines" },
  ...KIND_FLAGS,
  "max-bytes": { value: "N", help: `Cut markdown to fit this size; by default ${COMMENT_BYTES}, for GitHub` },
  "page-url": { value: "URL", help: "Have markdown link to the HTML report at this address" },
};

/**
 * Checks the flags before any work is done, and returns a function that prints and saves a review.
 * That function returns the review as it was shown, without the kinds that the flags leave out.
 */
export function reportWriter(call: Call): (review: Review) => Review {
  const format = call.text("output") as Style["format"];
  const files = call.list("save").map((path) => ({ path, format: formatOfFile(path) }));
  const writesMarkdown = format === "markdown" || files.some((file) => file.format === "markdown");
  const misplaced = ["max-bytes", "page-url"].find((flag) => call.has(flag) && !writesMarkdown);
  if (misplaced) throw new UsageError(`--${misplaced} needs --output markdown, or --save with a .md file`);
  const style = {
    summary: call.has("summary"),
    color: call.color(),
    maxBytes: maxBytesOf(call),
    pageUrl: pageUrlOf(call),
  };

  const filter = kindFilterFor(call);

  return (whole) => {
    const review = filter ? withKinds(whole, filter) : whole;
    call.log.progress("");
    for (const file of files) save(file.path, formatReview(review, { ...style, format: file.format }));
    print(formatReview(review, { ...style, format }));
    return review;
  };
}

function formatOfFile(path: string): Style["format"] {
  const format = FORMATS_BY_EXTENSION.get(extname(path).toLowerCase());
  if (!format) throw new UsageError(`--save takes a file that ends in .md, .html or .json, not "${path}"`);
  return format;
}

function maxBytesOf(call: Call): number {
  const size = call.text("max-bytes") ?? String(COMMENT_BYTES);
  if (/^\d+$/.test(size) && Number(size) >= SMALLEST_LIMIT) return Number(size);
  throw new UsageError(`--max-bytes needs a whole number of at least ${SMALLEST_LIMIT}, not "${size}"`);
}

function pageUrlOf(call: Call): URL | undefined {
  const text = call.text("page-url");
  if (text === undefined) return undefined;
  const url = URL.parse(text);
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new UsageError(`--page-url takes an address that starts with https:// or http://, not "${text}"`);
}

function save(path: string, text: string): void {
  try {
    host.writeFile(resolve(host.cwd(), path), text);
  } catch (error) {
    fail(`cannot save the report: ${messageOf(error)}`, { file: path });
  }
}
