import { segmentMatcher } from "../repository/glob.ts";

/** Tells which paths in a chart Helm leaves out, by Helm's rules, which are not Git's. */
export function helmIgnore(text: string): (path: string, isFolder: boolean) => boolean {
  const lines = [...text.split("\n").map((line) => line.trim()), "templates/.?*"];
  const rules = lines.filter((line) => line !== "" && !line.startsWith("#")).map((line) => {
    const pattern = line.replace(/^!/, "").replace(/\/$/, "");
    const tests = pattern.replace(/^\//, "").split("/").map(segmentMatcher);
    const matches = (path: string, isFolder: boolean): boolean => {
      const names = pattern.includes("/") ? path.split("/") : path.split("/").slice(-1);
      if (line.endsWith("/") && !isFolder) return false;
      return names.length === tests.length && tests.every((test, index) => test(names[index]));
    };
    // A negated rule rescues nothing: it leaves out whatever it does not match.
    return (path: string, isFolder: boolean): boolean => matches(path, isFolder) !== line.startsWith("!");
  });
  return (path, isFolder) => rules.some((ignores) => ignores(path, isFolder));
}
