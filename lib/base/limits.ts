export const MiB = 1024 * 1024;

/** Where input is refused. Each is far above real use; docs/security.md lists them. */
export const LIMITS = {
  fileBytes: 64 * MiB,
  nesting: 200,
  /** Values that aliases may add to one file. */
  aliasValues: 1_000_000,
  /** Calls and turns of loops inside the template engine. A template's own empty loop takes 16 for each turn. */
  templateWork: 200_000_000,
  templateTags: 500_000,
  templateMemoryBytes: 256 * MiB,
  /** Characters that a template may add to its own length. */
  templateGrowth: 32 * MiB,
  /** Steps that the generators and templates of one ApplicationSet may take together; see applicationset/budget.ts. */
  applicationSetSteps: 20_000_000,
  /** The same steps, for one templated field of an ApplicationGenerator and one release. */
  generatorFieldSteps: 10_000,
  /** Sets of parameters, and so Applications, that one matrix generator may give. */
  applicationSetSize: 100_000,
  /** Times that the fleet is walked because ApplicationSets deploy the Secrets of clusters, for which they deploy more. */
  fleetWalks: 8,
  /** Applications that deploy one another, and that have the same folder or file as their source. */
  levelsOfOneSource: 5,
  globAlternatives: 1000,
  globLength: 4096,
  /** Symbolic links to folders that one glob may follow. */
  globLinks: 10_000,
  /** Fields in one release's `applicationOverride`. */
  overrideFields: 1000,
  /** Of one chart with its dependencies, unpacked. */
  chartBytes: 100 * MiB,
  chartFiles: 20_000,
  /** For one run of helm or kustomize. */
  helmSeconds: 120,
  /** Remote bases of Kustomize that name one another. */
  remoteBaseDepth: 10,
  pullSeconds: 300,
  /** Of one RemoteManifest. */
  downloadBytes: 30 * MiB,
  downloadSeconds: 30,
  redirects: 10,
  /** Resources in one render that come out of another and expand in turn. */
  nestedExpansions: 1000,
} as const;
