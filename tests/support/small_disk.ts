import { tempDir } from "./nyl.ts";
import { needsFromMachine, needsLinux } from "./tools.ts";

const probe = new Deno.Command("sh", { args: ["-c", `unshare -rm mount -t tmpfs tmpfs ${tempDir()}`], stderr: "null" });

/** Skips a test where no file system can be mounted. */
export const needsSmallDisk = needsLinux.ignore
  ? needsLinux
  : needsFromMachine("the right to mount a small disk", probe.outputSync().success);

/** A wrapper that runs nyl with 1 MiB of room in `dir`, and then `report`, since the files go when it ends. */
export const onSmallDisk = (
  dir,
  report,
) => [
  "unshare",
  "-rm",
  "sh",
  "-c",
  `mount -t tmpfs -o size=1m tmpfs ${dir}; "$@"; status=$?; ${report}; exit $status`,
  "sh",
];
