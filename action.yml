name: pstack-parity
description: Fail on drift from upstream that has no reason, or take upstream's next release in a pull request.
branding:
  icon: git-merge
  color: blue

inputs:
  mode:
    description: "`check` runs the gate. `sync` applies upstream's changes on a branch, and opens a pull request."
    default: check
  working-directory:
    description: A folder of the workspace.
    default: .
  restore:
    description: Whether to restore upstream/ from the lock first, for those who keep it out of git.
    default: "false"
  token:
    description: The token for the comment, the pull request and the download of a release.
    default: ${{ github.token }}
  floor:
    description: The least carried percentage, in place of the config's.
    default: ""
  allow:
    description: More kinds that pass without a reason, split by commas.
    default: ""
  check-pin:
    description: Whether to fetch each locked commit, and fail when the lock differs from it.
    default: "true"
  check-report:
    description: Whether to fail when evidence/ is out of date.
    default: "false"
  comment:
    description: Whether to keep one comment with the summary on a pull request.
    default: "false"
  to:
    description: In a sync, the tag, branch or commit of upstream to take.
    default: HEAD
  name:
    description: In a sync, which upstream, when there are several.
    default: ""
  branch:
    description: In a sync, the branch to push. By default parity/sync, or parity/sync-NAME.
    default: ""

runs:
  using: composite
  steps:
    - name: Look for pstack-parity
      id: look
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/action/look.sh"

    - name: Take it from the cache
      id: cache
      if: steps.look.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/pstack-parity
        key: ${{ steps.look.outputs.key }}

    # Rustup goes by the current folder, where the user may have a toolchain of their own.
    - name: Build it
      if: steps.look.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/pstack-parity"

    # Saved here, since at the end of a job only a green one would save it.
    - name: Put it in the cache
      if: steps.look.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/pstack-parity
        key: ${{ steps.look.outputs.key }}

    - name: Run it
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MODE: ${{ inputs.mode }}
        RESTORE: ${{ inputs.restore }}
        GH_TOKEN: ${{ inputs.token }}
        FLOOR: ${{ inputs.floor }}
        ALLOW: ${{ inputs.allow }}
        CHECK_PIN: ${{ inputs.check-pin }}
        CHECK_REPORT: ${{ inputs.check-report }}
        COMMENT: ${{ inputs.comment }}
        TO: ${{ inputs.to }}
        NAME: ${{ inputs.name }}
        BRANCH: ${{ inputs.branch }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        case "${MODE:=check}" in
          check | sync) bash "$GITHUB_ACTION_PATH/action/$MODE.sh" ;;
          *) echo "::error::mode is check or sync"; exit 2 ;;
        esac
