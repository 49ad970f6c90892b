import { runTool } from "./tools.ts";

/** Parses JSON and keeps integers that a number cannot hold, as nyl does. */
export const parseExactly = (json) =>
  JSON.parse(
    json,
    (_, value, { source }) =>
      typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d{1,19}$/.test(source) ? BigInt(source) : value,
  );

/** The objects in some YAML or JSON, as Kubernetes reads them. It needs no cluster. */
export async function readByKubectl(text) {
  const args = ["patch", "--local", "--type=json", "--patch=[]", "--filename=-", "--output=json"];
  const output = await runTool("kubectl", args, { stdin: text, env: { KUBECONFIG: "/dev/null" } });
  return output.split(/(?<=^\})\n/m).filter((json) => json !== "").map(parseExactly);
}
