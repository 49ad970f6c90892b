import { startServer } from "./server.ts";

export const TOKEN = "token-of-the-test";

/**
 * The comments of pull request 7, as GitHub's and GitLab's APIs serve them. The token belongs to `me`. `files` are
 * served as they are, and `writeStatus` is a status that every write gets in place of its effect.
 */
export async function startComments({ me = { id: 1, login: "github-actions[bot]", type: "Bot" }, files = {} } = {}) {
  const state = { comments: [], writeStatus: undefined };
  const refuse = (status) => Response.json({ message: "Refused" }, { status });

  const server = await startServer(async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname.includes("/releases/")) return files[pathname] ? new Response(files[pathname]) : refuse(404);
    const isGitLab = request.headers.get("private-token") === TOKEN;
    if (!isGitLab && request.headers.get("authorization") !== `Bearer ${TOKEN}`) return refuse(401);
    if (pathname === "/user") return !isGitLab && me.type === "Bot" ? refuse(403) : Response.json(me);

    const [list, one, update] = isGitLab
      ? ["/projects/3/merge_requests/7/notes", "/projects/3/merge_requests/7/notes/", "PUT"]
      : ["/repos/platform/fleet/issues/7/comments", "/repos/platform/fleet/issues/comments/", "PATCH"];
    if (request.method === "GET" && pathname === list) {
      const [size, page] = [Number(searchParams.get("per_page") ?? 20), Number(searchParams.get("page") ?? 1)];
      return Response.json(state.comments.slice((page - 1) * size, page * size));
    }
    if (state.writeStatus) return refuse(state.writeStatus);
    const { body } = await request.json();
    if (!isGitLab && body.length > 65536) return refuse(422);
    if (request.method === "POST" && pathname === list) return Response.json(add(body, me), { status: 201 });
    const comment = state.comments.find(({ id }) => pathname === one + id);
    return comment && request.method === update ? Response.json(Object.assign(comment, { body })) : refuse(404);
  }, { tls: false });

  function add(body, user = { id: 2, login: "somebody", type: "User" }) {
    state.comments.push({ id: 500 + state.comments.length, body, user, author: user });
    return state.comments.at(-1);
  }
  return Object.assign(state, server, { add });
}
