// A plugin may also render a chart from a chart repository. Which plugin does, and how, shows only once it is pulled.

import { own } from "../../../base/data.ts";
import { pulled } from "../../../helm/archives.ts";
import { filesOfArchive } from "../../../helm/chart.ts";
import { readMetadata } from "../../../helm/dependencies.ts";
import { helmSource, remoteOf } from "../helm.ts";
import { renderUnpacked, type Unpacked } from "../oci_unpacked.ts";
import { usingRemotes } from "../remotes.ts";
import { fieldsOf, type SourceRequest } from "../source.ts";
import { ANY_COMMIT, environmentOf } from "./variables.ts";
import type { Renderer } from "./wrapped.ts";

/** `rendererFor` is asked once the chart's files are at hand. */
export function publishedChart(rendererFor: (request: SourceRequest) => Promise<Renderer>): Renderer {
  return {
    async inputs(request) {
      // It is called for what it reads.
      environmentOf(request, ANY_COMMIT);
      return { ...await helmSource.inputs(request), mayHaveCharts: true };
    },

    standIns: helmSource.standIns,

    async render(request) {
      const remote = remoteOf(fieldsOf(request.source));
      const fetch = (afresh: boolean): Promise<Uint8Array> => pulled(remote, request.session, afresh);
      const archive = await usingRemotes(request, (obtain) => obtain(remote, fetch));
      async function unpack(): Promise<Unpacked> {
        const files = await filesOfArchive(archive);
        return { files, revision: String(own(readMetadata(files, ".", "Chart.yaml"), "version")) };
      }
      // Argo CD does not look at the path of such a source.
      const { path: _, ...source } = request.source;
      return await renderUnpacked(
        { ...request, source },
        remote,
        unpack,
        async (inner) => (await rendererFor(inner)).render(inner),
      );
    },
  };
}
