/** A `wrapper` under which permissions hold, even if the tests run as root. */
export const unprivileged = Deno.uid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
