/** What the page's script is given. It holds all that the page says of a review, which the script lays out. */

export interface PageData {
  /** Decides the colour of the headline. */
  tone: "good" | "neutral" | "bad";
  headline: string;
  footnotes: string[];
  topics: PageTopic[];
  applications: PageApplication[];
}

export interface PageTopic {
  title: string;
  isGrave: boolean;
  /** How many findings, objects or files it is about. */
  count: number;
  /** The lines of each point. */
  points: string[][];
}

/** A link is the part of a URL after `#`. That of an environment starts those of its Applications, and so on down. */
export interface PageNode {
  name: string;
  link: string;
}

export interface PageApplication extends PageNode {
  environment?: PageNode;
  status: string;
  notes: string[];
  changes: PageChange[];
}

export interface PageChange extends PageNode {
  kind: string;
  sign: string;
  /** What the filter knows it by. A renamed object has the effect on the old one too. */
  effects: string[];
  labels: string[];
  remarks: string[];
  rows: Row[];
}

/** A row of a side-by-side diff. */
export type Row =
  | { type: "hunk"; field: string }
  | { type: "same"; text: string }
  | { type: "changed"; base?: Words; head?: Words };

/** A line in pieces, of which every second one is marked as changed. */
export type Words = string[];
