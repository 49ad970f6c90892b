import { Failure, faultsOf } from "../../base/fault.ts";
import { isExact, isPinned } from "../../helm/remote.ts";
import { BrokenBase } from "../../kustomize/fetch.ts";
import { obtainRemote } from "../../project/vendor.ts";
import { isUnavailable, problemAt } from "../../repository/fetch_failure.ts";
import type { Fetch, Obtain, Remote } from "../../repository/vendored.ts";
import { vendorFor } from "./project.ts";
import { NotPreviewable, type SourceRequest } from "./source.ts";

/**
 * Runs `work`, which gets remotes through `obtain`. If one cannot be fetched, the source is not previewable: Argo CD
 * may well have the network or the credentials that are lacking here. One that does not exist is an error.
 */
export async function usingRemotes<T>(request: SourceRequest, work: (obtain: Obtain) => Promise<T>): Promise<T> {
  const { session, modes } = request;
  const obtain: Obtain = (remote, fetch) => {
    const fetchOrSayWhy: Fetch = (afresh) => fetch(afresh).catch((error) => Promise.reject(withCause(error, remote)));
    // Argo CD takes no vendored copy, so one of a range, a branch or a URL serves only where nothing newer can be had.
    const takesCopy = session.offline || modes.vendor || staysTheSame(remote);
    return takesCopy ? obtainRemote(vendorFor(request), remote, fetchOrSayWhy) : fetchOrSayWhy(false);
  };
  try {
    return await work(obtain);
  } catch (error) {
    throw faultsOf(error).every(isUnavailable) ? new NotPreviewable(faultsOf(error)) : error;
  }
}

/** A fetch may also fail for a reason of nyl's own, such as a limit or a missing helm. Argo CD would not. */
function withCause(error: unknown, { url }: Remote): unknown {
  if (!(error instanceof Failure) || error instanceof BrokenBase) return error;
  return new Failure(error.faults.map((fault) => ({ ...fault, fetch: fault.fetch ?? problemAt(url, "other") })));
}

function staysTheSame({ type, version = "" }: Remote): boolean {
  return type === "chart" ? isExact(version) : isPinned(version);
}
