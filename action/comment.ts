import { annotate, type PullRequest, variable } from "./runner.ts";

interface Comment {
  id: number;
  body: string;
  user: { login: string; type: string };
}

const PAGE_SIZE = 100;

/** GitHub's answer to a token that may not do something. */
class Forbidden extends Error {}

/** Replaces the text of the comment with this `id`. If there is none yet, one is made only for news. */
export async function keepComment(pull: PullRequest, id: string, markdown: string, isNews: boolean): Promise<void> {
  const issues = `/repos/${pull.base.repo.full_name}/issues`;
  const marker = `<!-- nyl: ${encodeURIComponent(id)} -->\n`;
  const body = marker + markdown;
  try {
    const earlier = await findOwn(`${issues}/${pull.number}/comments`, marker);
    if (earlier) await request("PATCH", `${issues}/comments/${earlier.id}`, { body });
    else if (isNews) await request("POST", `${issues}/${pull.number}/comments`, { body });
  } catch (error) {
    if (!(error instanceof Forbidden)) throw error;
    annotate("warning", `${error.message}\nThe plan is in the job summary. A comment needs "pull-requests: write".`);
  }
}

/** Anybody can write a comment that starts with the marker, so its author counts too. */
async function findOwn(comments: string, marker: string): Promise<Comment | undefined> {
  // A workflow's own token belongs to a bot, and may not ask who it is.
  const me = await request<Comment["user"]>("GET", "/user").catch((error) => {
    if (!(error instanceof Forbidden)) throw error;
  });
  const isOwn = ({ body, user }: Comment): boolean =>
    body.startsWith(marker) && (me ? user.login === me.login : user.type === "Bot");
  for (let page = 1;; page++) {
    const listed = await request<Comment[]>("GET", `${comments}?per_page=${PAGE_SIZE}&page=${page}`);
    const found = listed.find(isOwn);
    if (found || listed.length < PAGE_SIZE) return found;
  }
}

async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const response = await fetch(variable("GITHUB_API_URL") + path, {
    method,
    headers: { authorization: `Bearer ${variable("INPUT_TOKEN")}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return await response.json();
  const message = `GitHub answers ${method} ${path} with ${response.status}: ${await response.text()}`;
  throw response.status === 403 ? new Forbidden(message) : new Error(message);
}
