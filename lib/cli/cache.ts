import { host } from "../host/mod.ts";
import { openCache } from "../repository/cache.ts";
import type { Command } from "./command.ts";
import { print } from "./output.ts";

export const command: Command = {
  summary: "Empty the cache, or print where it is",
  operands: "clean|dir",
  description: "The cache holds Git snapshots, charts and rendered charts. NYL_CACHE_DIR moves it.",
  flags: {},
  examples: ["nyl cache clean", 'du -sh "$(nyl cache dir)"'],
  run({ operands: [action], log }) {
    const cache = openCache(host.env(), log);
    if (action === "dir") print(`${cache.dir}\n`);
    else cache.clean();
  },
};
