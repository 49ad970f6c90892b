import { type Command, type Flag, GLOBAL_FLAGS, operandWords } from "./command.ts";
import { print } from "./output.ts";
import { takesValue } from "./parse.ts";

type Commands = [name: string, command: Command][];

const flagsOf = ({ flags }: Command): [string, Flag][] => Object.entries({ ...flags, ...GLOBAL_FLAGS });
const spellings = (name: string, { short }: Flag): string[] => short ? [`-${short}`, `--${name}`] : [`--${name}`];
const wordsOf = ({ operands }: Command): string[] => operands.split(" ").flatMap((it) => operandWords(it) ?? []);
/** The one way to quote that all three shells read alike. */
const quoted = (text: string): string => `'${text.replaceAll("'", `'"'"'`)}'`;

function bash(commands: Commands): string {
  const cases = commands.flatMap(([name, command]) => [
    ...flagsOf(command).filter(([, flag]) => takesValue(flag)).map(([long, flag]) =>
      `    ${spellings(long, flag).map((it) => `${name}:${it}:*`).join("|")}) words=${
        quoted(flag.choices?.join(" ") ?? "")
      } ;;`
    ),
    `    ${name}:*:-*) words=${quoted(flagsOf(command).map(([long]) => `--${long}`).join(" "))} ;;`,
    `    ${name}:*) words=${quoted(wordsOf(command).join(" "))} ;;`,
  ]);
  return `_nyl() {
  local current=\${COMP_WORDS[COMP_CWORD]} words=${quoted(commands.map(([name]) => name).join(" "))}
  ((COMP_CWORD == 1)) || case \${COMP_WORDS[1]}:\${COMP_WORDS[COMP_CWORD - 1]}:$current in
${cases.join("\n")}
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _nyl nyl
`;
}

function zsh(commands: Commands): string {
  const specs = (command: Command): string[] => [
    ...flagsOf(command).flatMap(([long, flag]) => {
      const value = flag.choices ? `:${long}:(${flag.choices.join(" ")})` : flag.value ? `:${long}:_files` : "";
      const help = flag.help.replace(/[[\]:\\]/g, "\\$&");
      return spellings(long, flag).map((it) => `${flag.repeatable ? "*" : ""}${it}[${help}]${value}`);
    }),
    wordsOf(command).length > 0 ? `1:word:(${wordsOf(command).join(" ")})` : "*:file:_files",
  ];
  return `#compdef nyl
_nyl() {
  local -a names=(${commands.map(([name, { summary }]) => quoted(`${name}:${summary}`)).join(" ")})
  ((CURRENT == 2)) && { _describe command names; return }
  shift words; ((CURRENT--))
  case $words[1] in
${commands.map(([name, command]) => `    ${name}) _arguments ${specs(command).map(quoted).join(" ")} ;;`).join("\n")}
  esac
}
if [[ $funcstack[1] == _nyl ]]; then _nyl "$@"; else compdef _nyl nyl; fi
`;
}

function fish(commands: Commands): string {
  return commands.flatMap(([name, command]) => {
    const within = `complete -c nyl -n ${quoted(`__fish_seen_subcommand_from ${name}`)}`;
    return [
      `complete -c nyl -n __fish_use_subcommand -f -a ${name} -d ${quoted(command.summary)}`,
      ...wordsOf(command).length > 0 ? [`${within} -f -a ${quoted(wordsOf(command).join(" "))}`] : [],
      ...flagsOf(command).map(([long, { short, choices, value, help }]) =>
        [within, `-l ${long}`, short && `-s ${short}`, choices ? `-x -a ${quoted(choices.join(" "))}` : value && "-r"]
          .filter((part) => part).join(" ") + ` -d ${quoted(help)}`
      ),
    ];
  }).map((line) => `${line}\n`).join("");
}

const SHELLS: Record<string, (commands: Commands) => string> = { bash, zsh, fish };

/** The command is handed the list of commands, since it is on that list itself. */
export const completionCommand = (loadCommands: () => Promise<Map<string, Command>>): Command => ({
  summary: "Print a completion script for a shell",
  operands: Object.keys(SHELLS).join("|"),
  flags: {},
  examples: ["source <(nyl completion bash)", "source <(nyl completion zsh)", "nyl completion fish | source"],
  run: async ({ operands: [shell] }) => print(SHELLS[shell]([...await loadCommands()])),
});
