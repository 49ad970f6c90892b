import { once } from "../base/data.ts";
import { type Fault, faultsOf } from "../base/fault.ts";
import type { Loaded } from "../load/load.ts";
import { type Inputs, inputsOf } from "../manager/inputs.ts";
import type { Resource } from "../manifest/resource.ts";
import { Context } from "../project/context.ts";
import type { Invocation } from "../project/invocation.ts";
import type { Focus, Session } from "../project/session.ts";
import { manager } from "../render/controllers.ts";
import { loadRelease, renderLoaded } from "../render/render.ts";
import { isApplication } from "./application.ts";

/** A render's result. With faults, there are no resources. */
export interface RenderResult {
  resources: Resource[];
  faults: Fault[];
  /** Whether a chart in it may print something else next time. */
  mayBeRandom?: boolean;
}

/** One Application's render, loaded at once, which tells its inputs, and finished only when someone asks. */
export interface Unit {
  invocation: Invocation;
  /** Whether its files are the previewed repository's. */
  local: boolean;
  /** Undefined if it does not load. */
  loaded?: Loaded;
  inputs?: Inputs;
  /** What it loads, as against the files that its generators scan. */
  ownReads: string[];
  /** Whether only rendering can tell what it reads, and whether it holds further Applications. */
  open: boolean;
  /** Gives the change in focus if this unit, and each of its parents, is the same on both sides of it. */
  focus?: Focus;
  /** The paths that its result depends on, even if that is a failure. */
  reads(): string[];
  render(): Promise<RenderResult>;
}

/** `earlierReads` are those that went into making the invocation. */
export function createUnit(
  shared: Session,
  invocation: Invocation,
  local: boolean,
  earlierReads: string[],
  parentFocus?: Focus,
): Unit {
  const session = { ...shared };
  const failure = (error: unknown): RenderResult => ({
    resources: [],
    faults: faultsOf(error, { file: invocation.file }),
  });
  let context: Context | undefined;
  const reads = (): string[] => [...earlierReads, ...context?.reads() ?? []];
  try {
    context = new Context(session, invocation);
    const loaded = loadRelease(context);
    const inputs = inputsOf(manager, loaded);
    // Listing inputs by hand is what a release does when its charts' output holds more of nyl's resources.
    const open = inputs.unknown !== undefined || Boolean(loaded.release?.inputs.length) ||
      loaded.resources.some(({ object }) => isApplication(object));
    const render = once(() =>
      renderLoaded(loaded).then(({ resources, mayBeRandom }) => ({ resources, faults: [], mayBeRandom }), failure)
    );
    const ownReads = reads();
    // A chart could make another generator from files that are not among these.
    session.focus = parentFocus?.then((touches) => inputs.fields.size > 0 || touches?.(ownReads) ? undefined : touches);
    return { invocation, local, loaded, inputs, ownReads, open, focus: session.focus, reads, render };
  } catch (error) {
    const render = (): Promise<RenderResult> => Promise.resolve(failure(error));
    return { invocation, local, ownReads: reads(), open: false, reads, render };
  }
}
