/** Text as a name that Kubernetes accepts, in Argo CD's way: "My_App!" becomes "my-app". */
export function normalizeName(text: string): string {
  return text.toLowerCase().replace(/[^-a-z0-9.]/gu, "-").slice(0, 253).replace(/^[-.]+|[-.]+$/g, "");
}
