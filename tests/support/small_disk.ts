import { tempDir } from "./nyl.ts";

const probe = new Deno.Command("sh", { args: ["-c", `unshare -rm mount -t tmpfs tmpfs ${tempDir()}`], stderr: "null" });

/** Options for `Deno.test` that skip it where no file system can be mounted. */
export const needsSmallDisk = { ignore: !probe.outputSync().success };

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
