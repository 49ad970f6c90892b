import * as fc from "fast-check";

/** The same cases in every run, so that a failure can be repeated. */
export const SEED = 20270102;

/** Await it. Asserts that `predicate`, the last argument, holds for values of the arbitraries before it. */
export const forAll = (...args) => fc.assert(fc.property(...args), { seed: SEED, numRuns: 2000 });

/** For cases that share one run of a program. */
export const samplesOf = (arbitrary, count) => fc.sample(arbitrary, { seed: SEED, numRuns: count });

/** Text put together from some of `pieces`. */
export const textOf = (pieces, constraints = {}) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 6, ...constraints }).map((chosen) => chosen.join(""));
