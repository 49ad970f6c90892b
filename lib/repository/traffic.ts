/** What this process has fetched, and how many commits, charts, manifests and outputs the cache gave it instead. */
export const traffic = { bytesFetched: 0, cacheHits: 0 };
