import { LOCAL_CLUSTER } from "../../argocd/application_source.ts";
import type { Cluster } from "../../argocd/installation.ts";
import { asStringMap, isEmpty } from "../go_template/values.ts";
import { normalizeName } from "../normalize_name.ts";
import { flatten } from "../parameters.ts";
import type { Selector } from "../schema.ts";
import { matcherOf, selectsAll } from "../selector.ts";
import type { Parameters } from "../substitution.ts";

const LOCAL = { ...LOCAL_CLUSTER, nameNormalized: LOCAL_CLUSTER.name, project: "" };

/** The clusters that a selector picks. The local one needs no Secret, but without one only an empty selector has it. */
export function clusterParameters(clusters: readonly Cluster[], selector: Selector, goTemplate: boolean): Parameters[] {
  const matches = matcherOf(selector);
  const picked = [...new Map(clusters.filter(({ labels }) => matches(labels)).map((it) => [it.name, it])).values()];
  const parameters: Parameters[] = picked.map(({ name, server, project, labels, annotations }) => {
    const metadata = Object.fromEntries(
      Object.entries({ annotations, labels }).filter(([, it]) => !isEmpty(it))
        .map(([key, mapping]) => [key, asStringMap({ ...mapping })]),
    );
    const nested = { name, nameNormalized: normalizeName(name), server, project, metadata };
    return goTemplate ? nested : flatten(nested);
  });
  const addsLocal = selectsAll(selector) && !picked.some(({ server }) => server === LOCAL.server);
  return addsLocal ? [...parameters, { ...LOCAL }] : parameters;
}
