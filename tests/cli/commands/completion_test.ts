import assert from "node:assert/strict";
import { lines } from "../../support/fleet.ts";
import { nyl, succeeded, tempDir } from "../../support/nyl.ts";
import { needs, runTool } from "../../support/tools.ts";

/** What has been typed, and all that should be offered. */
const CASES = {
  "nyl ex": ["explain", "export"],
  "nyl render --only": ["--only-kind"],
  "nyl diff -o m": ["markdown"],
  "nyl completion z": ["zsh"],
};

/** Runs `ask` in a shell that has loaded the script, with the typed line as its first argument. */
async function offers(shell, ask) {
  const cwd = tempDir();
  Deno.writeTextFileSync(`${cwd}/script`, succeeded(await nyl(["completion", shell])));
  for (const [typed, expected] of Object.entries(CASES)) {
    const args = shell === "fish" ? ["-c", ask, typed] : ["-c", ask, shell, typed];
    assert.deepEqual(lines(await runTool(shell, args, { cwd, env: { HOME: tempDir() } })).sort(), expected, typed);
  }
}

Deno.test(
  "bash completes commands, flags and their values",
  needs("bash"),
  () =>
    offers(
      "bash",
      'source ./script; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _nyl; printf "%s\\n" "${COMPREPLY[@]}"',
    ),
);

Deno.test("fish completes them", needs("fish"), () => offers("fish", "source script; complete -C $argv[1] | cut -f1"));

// zsh completes only in an interactive shell, so one is driven through a terminal, with compadd made to report.
const ZSH = String.raw`
print -r -- 'PS1=; autoload compinit; compinit -u -D; source ./script
compadd() { local -a hits; [[ " $* " == *" -"[OAD]" "* ]] || { builtin compadd -O hits "$@"; print -l -- $hits >> offered }; builtin compadd "$@" }
comppostfuncs=(exit)' > $HOME/.zshrc
: > offered
zmodload zsh/zpty; zpty shell zsh -i; zpty -w -n shell "$1"$'\t'
while zpty -r shell line; do :; done; sort -u offered`;

Deno.test("zsh completes them", needs("zsh"), () => offers("zsh", ZSH));
