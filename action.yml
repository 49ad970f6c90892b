name: nyl plan
description: Says whether a pull request to an Argo CD repository will sync, and keeps one comment with what it will do.

inputs:
  root:
    description: Where the fleet starts, as given to "nyl plan". By default, every root of the repository.
    default: ""
  flags:
    description: Flags for "nyl plan", such as "--env-file clusters/eu.env". No shell reads them.
    default: ""
  strict:
    description: Whether a warning that the change brings fails the job too.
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
  download-token:
    description: A token that may read this action's own repository, if that is private.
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
    - id: plan
      run: deno run --allow-all --no-config --no-lock --no-npm --no-remote "$GITHUB_ACTION_PATH/action/plan.ts"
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
        INPUT_DOWNLOAD_TOKEN: ${{ inputs.download-token }}
    # Enterprise Server does not take this kind of artifact. The comment then goes without its link.
    - id: page
      if: ${{ !cancelled() && steps.plan.outputs.page }}
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        path: ${{ steps.plan.outputs.page }}
        archive: false
    - if: ${{ !cancelled() && steps.plan.outputs.folder }}
      run: deno run --allow-all --no-config --no-lock --no-npm --no-remote "$GITHUB_ACTION_PATH/action/publish.ts"
      shell: bash
      env:
        DENO_NO_PACKAGE_JSON: "1"
        PLAN_FOLDER: ${{ steps.plan.outputs.folder }}
        PAGE_URL: ${{ steps.page.outputs.artifact-url }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_COMMENT_ID: ${{ inputs.comment-id }}
        INPUT_TOKEN: ${{ inputs.token }}
