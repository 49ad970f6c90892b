/** One thing at the base and at the head of a change. It is missing from at most one of them. */
export type Sides<T> =
  | { readonly base: T; readonly head: T }
  | { readonly base: undefined; readonly head: T }
  | { readonly base: T; readonly head: undefined };

/** What is known of either side alone. */
type Either<T> = Readonly<Record<SideName, T | undefined>>;

export const SIDES = ["base", "head"] as const;
export type SideName = typeof SIDES[number];

/** The thing as the head has it, or as the base had it if the change removes it. */
export function latest<T>({ base, head }: Either<T>): T {
  return (head ?? base) as T;
}

/** The sides that exist, the base first. */
export function present<T>({ base, head }: Either<T>): T[] {
  return [base, head].filter((it) => it !== undefined);
}

export function mapSides<T, R>({ base, head }: Either<T>, map: (value: T, side: SideName) => R): Sides<R> {
  return { base: base && map(base, "base"), head: head && map(head, "head") } as Sides<R>;
}

/** Waits for both sides, which run side by side. */
export async function awaitSides<T>(sides: Sides<Promise<T>>): Promise<Sides<T>> {
  const [base, head] = await Promise.all([sides.base, sides.head]);
  return { base, head } as Sides<T>;
}
