import { compareText, textAt } from "../../base/data.ts";
import { fail, formatPlace, mapAll, mapAllAsync } from "../../base/fault.ts";
import type { Work } from "../../manager/controller.ts";
import { emitJson } from "../../manifest/emit.ts";
import { placeOf, type Resource, validateResource } from "../../manifest/resource.ts";
import type { Context } from "../../project/context.ts";
import { PLACEHOLDER } from "../../project/secrets.ts";
import type { Event } from "../../project/session.ts";
import { SHORT_COMMIT } from "../../source/git/revision.ts";
import { applicationBuilder } from "./application.ts";
import { findCandidates } from "./candidates.ts";
import { type Family, generateChild } from "./child.ts";
import { compileNameTemplate } from "./name_template.ts";
import { compilePolicy } from "./override_policy.ts";
import { generatorSchema, type GeneratorSource, type GeneratorSpec } from "./schema.ts";

/** One generator, checked and ready for its sources. */
interface Generator extends Pick<Family, "nameOf" | "policy"> {
  name?: string;
  /** Its name, or else its place. */
  label: string;
  spec: GeneratorSpec;
}

export async function generateApplications(resource: Resource, work: Work): Promise<Resource[]> {
  refuseSecretValues(resource, work.context);
  const { metadata, spec } = validateResource(generatorSchema, resource);
  const at = <T>(field: string, compile: () => T): T =>
    mapAll([field], compile, () => placeOf(resource, ["spec", field]))[0];
  const name = metadata?.name ?? undefined;
  const template = spec.applicationNameTemplate ?? "{{ .release.name }}";
  const generator: Generator = {
    name,
    label: name ?? formatPlace(placeOf(resource)),
    spec,
    nameOf: at("applicationNameTemplate", () => compileNameTemplate(template, name)),
    policy: at("releaseCustomization", () => compilePolicy(spec.releaseCustomization)),
  };
  const place = (): ReturnType<typeof placeOf> => placeOf(resource, ["spec", spec.sources ? "sources" : "source"]);
  return (await mapAllAsync(spec.sources ?? [spec.source!], (source) => scanSource(generator, source, work), place))
    .flat();
}

async function scanSource(generator: Generator, source: GeneratorSource, work: Work): Promise<Resource[]> {
  const { spec, label } = generator;
  const { session, variables, invocation } = work.context;
  const revision = source.targetRevision || "HEAD";
  const repository = await session.repositories.find({ url: source.repoURL, revision, oneOfSeveral: !!spec.sources });
  const found = `${source.repoURL} at ${revision}: step ${repository.step}, ${repository.description}`;
  work.debug(`${label}: ${found}`);
  session.observe?.({ topic: "repository", subject: label, message: found });
  const tell = (file: string, message: string): void => session.observe?.({ topic: "file", subject: file, message });

  const handed = Object.entries({ ...variables.inherited, ...source.pluginEnv }).sort(([a], [b]) => compareText(a, b));
  const pluginEnv = Object.fromEntries(handed);
  const family: Family = {
    ...generator,
    session: { ...session, decrypt: false },
    manager: work.manager,
    pluginEnv,
    build: applicationBuilder(spec, source, pluginEnv),
    paths: spec.manifestGeneratePaths ?? "none",
    unannotated: SHORT_COMMIT.test(revision) ? "Argo CD cannot compare a short commit with another" : undefined,
  };

  const tree = repository.tree.view();
  const key = session.revisits && `child\0${emitJson([generator.name, spec, source, pluginEnv])}\0`;
  try {
    const files = findCandidates(tree, source, spec.allowEmpty ?? false, (it, why) => tell(it, `skipped: ${why}`));
    const applications = mapAll(files, (file) => {
      const { application, events } = key
        ? tree.remember(key + file, (view) => generateChild(family, view, file))
        : generateChild(family, tree, file);
      if (session.observe) {
        tell(file, application ? `taken as ${nameOf(application)}` : "skipped: it has no NylRelease");
        events.forEach((event: Event) => session.observe!(event));
      }
      if (application && file !== invocation.file) refuseParentName(application, work.context);
      return application;
    }, (file) => ({ file })).filter((application) => application !== undefined);

    work.debug(`${label}: ${applications.length} releases in ${files.length} files`);
    if (applications.length > 0 || spec.allowEmpty) return applications;
    return fail(`no NylRelease was found in ${(source.paths ?? [source.path]).map((it) => `"${it}"`).join(", ")}`, {
      hint:
        'A folder is not searched below its own files: "apps/**" is. If there may be none, set spec.allowEmpty: true.',
    });
  } finally {
    if (repository.tree.store === invocation.tree.store) work.context.tree.absorb(tree);
  }
}

function nameOf(application: Resource): string | undefined {
  return textAt(application.object, ["metadata", "name"]);
}

function refuseParentName(application: Resource, { invocation }: Context): void {
  const namespace = textAt(application.object, ["metadata", "namespace"]);
  if (nameOf(application) !== invocation.application || namespace !== invocation.destinationNamespace) return;
  fail(`the Application "${invocation.application}" would replace the one that generates it`, {
    ...placeOf(application),
    hint: application.clashHint,
  });
}

function refuseSecretValues({ object }: Resource, { usedSecrets, session }: Context): void {
  const text = usedSecrets ? emitJson(object) : "";
  if (!text.includes(PLACEHOLDER) && ![...session.decrypted].some((secret) => text.includes(secret))) return;
  fail("the generator holds a secret, which anyone who can see its Applications could read");
}
