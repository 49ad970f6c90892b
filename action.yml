name: nyl preview
description: Checks an Argo CD repository, annotates what is wrong, and keeps one comment with the pull request's diff.

inputs:
  root:
    description: Where the fleet starts, as given to "nyl check".
    required: true
  flags:
    description: Flags for both "nyl check" and "nyl diff", such as "--env-file clusters/eu.env". No shell reads them.
    default: ""
  strict:
    description: Whether a warning fails the job too.
    default: "false"
  comment-id:
    description: Tells this step's comment from that of another with the same root.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: .
  nyl:
    description: The path of an installed nyl. By default, the release that belongs to this action is downloaded.
    default: ""
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: denoland/setup-deno@v2
      with:
        deno-version: 2.9.6
    # Inputs travel as variables, so that no shell reads them. The flags keep Deno from loading the pull request's files.
    - run: deno run --allow-all --no-config --no-lock --no-npm --no-remote "$GITHUB_ACTION_PATH/action/main.ts"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DENO_NO_PACKAGE_JSON: "1"
        INPUT_ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_COMMENT_ID: ${{ inputs.comment-id }}
        INPUT_NYL: ${{ inputs.nyl }}
        INPUT_TOKEN: ${{ inputs.token }}
