import { Failure, faultsOf } from "../../base/fault.ts";
import { isExact, isPinned } from "../../helm/remote.ts";
import { BrokenBase } from "../../kustomize/fetch.ts";
import { obtainRemote } from "../../project/vendor.ts";
import type { Obtain, Remote } from "../../repository/vendored.ts";
import { vendorFor } from "./project.ts";
import { NotPreviewable, type SourceRequest } from "./source.ts";

/** How helm says that a repository answered, and has no such chart or version. */
const NO_SUCH_CHART = /not found in \S+ repository|no chart (name|version) found/;

/**
 * Runs `work`, which gets remotes through `obtain`. If one cannot be fetched, the source is not previewable: Argo CD
 * may well have the network or the credentials that are lacking here.
 */
export async function usingRemotes<T>(request: SourceRequest, work: (obtain: Obtain) => Promise<T>): Promise<T> {
  const { session, modes } = request;
  let unavailable = 0;
  const obtain: Obtain = (remote, fetch) => {
    const counted = (afresh: boolean): Promise<Uint8Array> =>
      fetch(afresh).catch((error) => {
        if (error instanceof Failure && !isBroken(error)) unavailable += error.faults.length;
        throw error;
      });
    // Argo CD takes no vendored copy, so one of a range, a branch or a URL serves only where nothing newer can be had.
    const takesCopy = session.offline || modes.vendor || staysTheSame(remote);
    return takesCopy ? obtainRemote(vendorFor(request), remote, counted) : counted(false);
  };
  try {
    return await work(obtain);
  } catch (error) {
    throw faultsOf(error).length <= unavailable ? new NotPreviewable(faultsOf(error)) : error;
  }
}

/** Whether the remote answered, so that Argo CD would get the same answer. */
function isBroken(failure: Failure): boolean {
  return failure instanceof BrokenBase || NO_SUCH_CHART.test(failure.message);
}

function staysTheSame({ type, version = "" }: Remote): boolean {
  return type === "chart" ? isExact(version) : isPinned(version);
}
