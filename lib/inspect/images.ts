/** The images of a whole fleet, for a scanner or a mirror. */

import { isEverApplied } from "../argocd/sync_hooks.ts";
import { coverProfiles, type Found } from "../fleet/coverage.ts";
import { describeNotPreviewed, describeUnexplored } from "../fleet/not_previewed.ts";
import type { Preview } from "../fleet/preview.ts";
import { deployableProfiles } from "../fleet/profiles.ts";
import type { Summariser } from "../fleet/render.ts";
import type { RootConfig } from "../fleet/root_config.ts";
import { renderWholeFleet, requireNoFaults } from "../fleet/whole_fleet.ts";
import { imagesOf } from "../report/images.ts";

/** The images of a member's objects, apart from those that Argo CD never applies, such as a chart's tests. */
export const IMAGES: Summariser<void, string[]> = {
  name: "images",
  factsOf: () => {},
  summarise: ({ resources }) => resources.map(({ object }) => object).filter(isEverApplied).flatMap(imagesOf),
  retain: () => [],
};

export interface FleetImages {
  images: string[];
  /** A sentence for each part of the fleet that could not be rendered here, and whose images are missing. */
  gaps: string[];
}

/** The images of one root, in every profile that it may be deployed in. Fails if an Application is broken. */
export async function imagesOfRoot(preview: Preview, root: RootConfig): Promise<FleetImages> {
  const gaps: string[] = [];
  async function find(config: RootConfig): Promise<Found<{ image: string }>> {
    const { fleet, rendered } = await renderWholeFleet(preview, config, IMAGES, (images) => images);
    requireNoFaults(fleet, rendered, preview.selection);
    gaps.push(...describeNotPreviewed(rendered), ...describeUnexplored(fleet));
    return { items: rendered.flatMap(({ kept }) => kept).map((image) => ({ image })), uncovered: [] };
  }
  const runs = await deployableProfiles(preview, root);
  const coverage = await coverProfiles(
    runs.map((run) => ({ run })),
    ({ run }) => find(run.config),
    ({ image }) => image,
  );
  return { images: coverage.items.map(({ image }) => image), gaps: [...gaps, ...coverage.notCovered] };
}
