import { chart, chartFolder } from "../../support/charts.ts";
import { layerOf, pushImage } from "../../support/oci_images.ts";
import { renderedBy } from "../../support/plugins.ts";
import { configMap } from "../../support/repo.ts";
import { agrees, fails } from "../sources/case.ts";
import { ROOT } from "../sources/compare.ts";

const contents = (version) => ({
  "a.yaml": configMap("top", `at: v${version}`),
  "k/kustomization.yaml": { resources: ["b.yaml"] },
  "k/b.yaml": configMap("b", `at: v${version}`),
  "k/.argocd-source.yaml": { kustomize: { nameSuffix: "-overridden" } },
  "p/kustomization.yaml": { resources: ["../k"] },
  ...chart("web"),
});

/** Only a fleet that holds argocd-cm tells nyl that the types of layer are the default ones. */
const DEFAULT_SETTINGS = {
  [`${ROOT}/argocd-cm.yaml`]: {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "argocd-cm", namespace: "argocd" },
  },
};

export async function imageCases(registry) {
  const push = (tag, ...layers) => pushImage(registry, "shop", tag, ...layers);
  const { repoURL, digest } = push("1.0.0", layerOf(contents(1)));
  push("1.2.0", layerOf(contents(2), "application/vnd.oci.image.layer.v1.tar"));
  push("latest", layerOf(contents(3)), { mediaType: "application/vnd.in-toto+json", content: new Uint8Array([48]) });
  push("flux", layerOf(contents(6), "application/vnd.cncf.flux.content.v1.tar+gzip"));
  push("two", layerOf(contents(4)), layerOf(contents(5)));
  await registry.publish(chartFolder("queue", { "extra/a.yaml": configMap("extra") }));
  await registry.publish(chartFolder("claimed", { "claim.helm": "" }));
  const at = (targetRevision, path = ".", rest = {}) => ({ repoURL, targetRevision, path, ...rest });
  const parameters = [{ name: "from", value: "$ARGOCD_APP_SOURCE_REPO_URL@$ARGOCD_APP_REVISION" }];
  return {
    "image-tag": agrees(at("latest")),
    "image-digest": agrees(at(digest, "k", { kustomize: { namePrefix: "x-" } })),
    "image-range": agrees(at("^1.0", "k")),
    "image-chart-inside": agrees(at("1.0.0", "web", { helm: { parameters } })),
    "image-plugin": agrees(at("1.0.0", "p", renderedBy("kustomize-v1", "p"))),
    "image-of-a-chart": agrees({ repoURL: `${registry.repository}/queue`, targetRevision: "1.0.0", path: "extra" }),
    "image-chart-discovered": agrees({ repoURL: `${registry.repository}/claimed`, targetRevision: "1.0.0", path: "." }),
    "image-no-tag": fails(/not found/, at("9.0.0")),
    "image-no-folder": fails(/does not exist/, at("1.0.0", "gone")),
    "image-other-layer-type": fails(/not in the list of allowed media types/, at("flux"), { files: DEFAULT_SETTINGS }),
    "image-two-layers": fails(/single oci content layer/, at("two")),
  };
}
