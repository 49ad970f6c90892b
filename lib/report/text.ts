import { printable } from "../base/text.ts";
import { groupsOf, sitesOf } from "./groups.ts";
import { closingSentences, headline, openingTopics, verdictOf } from "./overview.ts";
import type { Review } from "./review.ts";
import { acrossClusters, listAll, rosterOf, textOf, titleOf } from "./wording.ts";

const COLORS: Record<string, string> = { "+": "32", "-": "31", "~": "33", "@": "36", "!": "1;31", "=": "1" };

/** For a terminal. Nothing is cut. */
export function formatText(
  review: Review,
  { summary, color }: { summary: boolean; color: boolean },
): string {
  const { reports, plan } = review;
  const paint = (line: string): string =>
    color && COLORS[line[0]] ? `\x1b[${COLORS[line[0]]}m${printable(line)}\x1b[0m` : printable(line);
  const indented = (lines: string[], indent: string = "   "): string[] => lines.map((it) => indent + printable(it));
  const notCompared = acrossClusters(reports, (report) => report.notCompared);
  const paragraphs = [
    plan ? [verdictOf(plan)] : [],
    ...openingTopics(review).map(({ title, lines }) => [`${title}:`, ...indented(lines)]),
    acrossClusters(reports, ({ warnings }) => warnings).map((warning) => paint(`! ${warning}`)),
    ...groupsOf(sitesOf(reports)).map(({ status, sites, notes, items }) => {
      const roster = rosterOf(sites, listAll);
      const { title, rest } = titleOf(roster, listAll);
      return [
        paint(`== ${title} (${status}${roster.where})`),
        ...indented([...rest, ...notes]),
        ...items.map((item) => textOf(item, summary)).flatMap(({ heading, remarks, diff }) => [
          paint(heading),
          ...diff.map((line) => `    ${paint(line)}`),
          ...indented(remarks, "    "),
        ]),
      ];
    }),
    notCompared.length > 0 ? ["Not compared:", ...indented(notCompared)] : [],
    closingSentences(review).map(printable),
    [...Map.groupBy(reports, (report) => headline(review, [report]))].map(([text, same]) =>
      printable(same[0].title === undefined ? text : `On ${listAll(same.map(({ title }) => title!))}: ${text}`)
    ),
  ];
  return paragraphs.filter((lines) => lines.length > 0).map((lines) => `${lines.join("\n")}\n`).join("\n");
}
