import type { GenericSchema } from "valibot";
import type { Loaded } from "../load/load.ts";
import type { Identity } from "../manifest/identity.ts";
import type { KubeObject, Resource } from "../manifest/resource.ts";
import type { ApplicationSigns } from "../manifest/text_heuristics.ts";
import type { Context } from "../project/context.ts";

/** Teaches nyl a kind, or what some kinds depend on. Each one lives in a folder of its own under controllers/. */
export interface Controller {
  /** Unique, in lower-case letters and `-`. It heads the controller's log lines. */
  name: string;
  setup(manager: Registry): void;
}

export interface Registry {
  register(reconciler: Reconciler): void;
  guard(guard: DeletionGuard): void;
}

/** Which resources a reconciler is for: those of one kind, or, where no one name fits, those that it `handles`. */
type Claim =
  | { kind: { apiVersion: string; kind: string }; handles?: undefined }
  | { kind?: undefined; handles(object: KubeObject, context: Context): boolean };

/** Replaces each resource that it claims by the resources that it stands for. */
export type Reconciler = Claim & {
  /** What it checks its resources against, for editors. */
  schema?(): Promise<GenericSchema>;
  dependencies: FileDependency[];
  reconcile(resource: Resource, work: Work): Promise<Resource[]>;
};

export type Registered = Reconciler & { controller: string };

/** All that the controllers have registered. */
export interface Manager {
  readonly reconcilers: readonly Registered[];
  readonly guards: readonly DeletionGuard[];
}

/** What a reconciler has to work with: the release in which its resource stands, and the manager. */
export interface Work extends Loaded {
  manager: Manager;
  debug(message: string): void;
  /**
   * Has the context's tracker compare all that it has recorded with the release as it renders with placeholders, which
   * is done once. Gives whether that render succeeded.
   */
  compareWithPlaceholders(): Promise<boolean>;
}

/** A repository path, which stands for everything below it too; or why the paths cannot be known in advance. */
export type FileReference = { path: string } | { unknown: string } | Contents;

/** What the files that a resource is rendered from spell out. Only previews ask, to learn which releases may hold Applications. */
export type Contents = { signs(): ApplicationSigns[] } | { signsInArchive(): Promise<ApplicationSigns[]> };

/**
 * A field that leads to files in the repository. Whatever `references` reads through the context counts as well, so
 * the places where it looked in vain need no mention.
 */
export interface FileDependency {
  field: string;
  references(resource: Resource, loaded: Loaded): FileReference[];
}

/** An object, with the namespace that it has in a cluster. */
export interface Placed {
  object: KubeObject;
  identity: Identity;
}

/** A dependency on objects of one kind, which must not be deleted while something refers to them. */
export interface DeletionGuard {
  protects: { group: string; kind: string };
  /** How references spell a protected object. */
  keyOf(target: Placed): string;
  /** The paths at which an object may hold a reference, with `*` for each item of a list. */
  fields(object: KubeObject): string[];
  /** The key that the value found at one of those paths refers to. */
  reference(value: unknown, referrer: Placed): string | undefined;
  /** Where a live cluster may hold referrers: kinds written `Deployment.apps`, in one namespace or else in all. */
  search(target: Placed): { kinds: string[] | "all"; namespace?: string };
}
