import type { Preview } from "./preview.ts";
import type { OtherRepository } from "./root_config.ts";

/** Opens the repository that holds a root. Undefined if the working tree stands for it. */
export async function otherRepository(
  preview: Preview,
  url: string,
  revision: string,
): Promise<OtherRepository | undefined> {
  const { tree } = await preview.session.repositories.find({ url, revision });
  return tree === preview.tree ? undefined : { url, revision, tree };
}
