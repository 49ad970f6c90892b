import { main } from "./lib/cli/main.ts";
import { workerMain } from "./lib/cli/worker.ts";
import { host } from "./lib/host/mod.ts";

if (host.isWorker()) workerMain();
else main();
