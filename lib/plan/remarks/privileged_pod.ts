import { listAt, own, textAt, valueAt } from "../../base/data.ts";
import { containersOf, podSpecOf } from "../../manifest/pods.ts";
import type { KubeObject } from "../../manifest/resource.ts";

/** Each of these is as good as root on the node. */
const POWERFUL_CAPABILITIES = ["ALL", "NET_ADMIN", "SYS_ADMIN", "SYS_MODULE", "SYS_PTRACE"];

/** The access to their node that an object's pods gain. */
export function privilegedPod(base: KubeObject | undefined, head: KubeObject): string | undefined {
  const gained = [...privilegesOf(head).difference(base ? privilegesOf(base) : new Set())];
  return gained.length > 0 ? `newly runs with ${gained.join(", ")}` : undefined;
}

function privilegesOf(object: KubeObject): Set<string> {
  const podSpec = podSpecOf(object);
  const hostPaths = listAt(podSpec, ["volumes"]).flatMap((volume) => textAt(volume, ["hostPath", "path"]) ?? []);
  return new Set([
    ...["hostNetwork", "hostPID", "hostIPC"].filter((field) => own(podSpec, field) === true),
    ...hostPaths.map((path) => `the host path ${path}`),
    ...containersOf(object).flatMap(privilegesOfContainer),
  ]);
}

function privilegesOfContainer(container: unknown): string[] {
  if (valueAt(container, ["securityContext", "privileged"]) === true) {
    return [`the privileged container ${own(container, "name")}`];
  }
  return listAt(container, ["securityContext", "capabilities", "add"])
    .filter((capability) => POWERFUL_CAPABILITIES.includes(String(capability)))
    .map((capability) => `the capability ${capability}`);
}
