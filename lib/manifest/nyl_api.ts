import { cached } from "../base/data.ts";
import { editDistance } from "../base/nearest.ts";

export const NYL_GROUP = "nyl.niklasrosenstein.github.com";
export const NYL_API = `${NYL_GROUP}/v1`;
export const ARGOCD_API = `argocd.${NYL_API}`;
export const COMPONENTS_API = `components.${NYL_API}`;

const GROUP_OF_ANY_ERA = /(^|\.)nyl(\.io|\.niklasrosenstein\.github\.com)?$/i;
const CURRENT_GROUPS = [NYL_API, ARGOCD_API, COMPONENTS_API].map((apiVersion) => apiVersion.split("/")[0]);
// Every resource is asked about, and few differ in these.
const apiVerdicts = new Map<string, boolean>();
const kindVerdicts = new Map<string, boolean>();

/** Whether an API version is one of Nyl's, from any era, or a slip for one. */
export function isNylApi(apiVersion: string): boolean {
  return cached(apiVerdicts, apiVersion, () => {
    const group = apiVersion.split("/")[0].trim();
    return GROUP_OF_ANY_ERA.test(group) || CURRENT_GROUPS.some((ours) => editDistance(group, ours, 3) <= 3);
  });
}

/** Whether an object is meant for nyl, however it is misspelt, and so must never reach a cluster. */
export function isMeantForNyl({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return isNylApi(apiVersion) || resemblesRelease(kind);
}

export function resemblesRelease(kind: string): boolean {
  // Two edits also lead to other projects' kinds, such as MyRelease.
  return cached(kindVerdicts, kind, () => editDistance(kind, "NylRelease", 2) <= (/^nyl/i.test(kind) ? 2 : 1));
}
