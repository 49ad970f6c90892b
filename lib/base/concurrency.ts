/** Makes a function that runs at most `limit()` tasks at a time. The others wait, and start in the order given. */
export function concurrencyLimit(limit: () => number): <T>(task: () => Promise<T>) => Promise<T> {
  const waiting: ((() => void) | undefined)[] = [];
  let [running, next] = [0, 0];
  return async (task) => {
    if (running >= limit()) await new Promise<void>((resolve) => waiting.push(resolve));
    else running++;
    try {
      return await task();
    } finally {
      // Taking from the front of a list of 100,000 would move all the rest.
      const wake = waiting[next];
      if (wake) waiting[next++] = void wake();
      else running--;
    }
  };
}
