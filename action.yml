name: pstack-parity
description: Fail on drift from upstream that has no reason, with annotations and a job summary.
branding:
  icon: git-merge
  color: blue

inputs:
  working-directory:
    description: A folder of the workspace.
    default: .
  floor:
    description: The least carried percentage, in place of the config's.
    default: ""
  allow:
    description: More kinds that pass without a reason, split by commas.
    default: ""
  restore:
    description: Whether to restore upstream/ from the lock first, for those who keep it out of git.
    default: "false"
  check-report:
    description: Whether to fail when evidence/ is out of date.
    default: "false"

runs:
  using: composite
  steps:
    - name: Look for pstack-parity
      id: look
      shell: bash
      run: |
        command -v pstack-parity && exit
        sources=$(cd "$GITHUB_ACTION_PATH" && find Cargo.* src -type f | sort | xargs git hash-object)
        echo "key=$(git hash-object --stdin <<< "$sources")" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/pstack-parity/bin" >> "$GITHUB_PATH"

    - name: Take it from the cache
      id: cache
      if: steps.look.outputs.key
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/pstack-parity
        key: pstack-parity-${{ runner.os }}-${{ runner.arch }}-${{ steps.look.outputs.key }}

    - name: Build it
      if: steps.look.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/pstack-parity"

    - name: Run the gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FLOOR: ${{ inputs.floor }}
        ALLOW: ${{ inputs.allow }}
        RESTORE: ${{ inputs.restore }}
        CHECK_REPORT: ${{ inputs.check-report }}
      run: |
        is_on() {
          case "$1" in
            true | True | TRUE) return 0 ;;
            false | False | FALSE | "") return 1 ;;
            *) echo "::error::restore and check-report are true or false"; exit 2 ;;
          esac
        }
        score=(pstack-parity score ${FLOOR:+"--floor=$FLOOR"} ${ALLOW:+"--allow=${ALLOW// /}"})
        if is_on "$RESTORE"; then pstack-parity pin; fi
        "${score[@]}" --format markdown --exit-zero >> "$GITHUB_STEP_SUMMARY"
        status=0
        "${score[@]}" --format github || status=$?
        if is_on "$CHECK_REPORT"; then pstack-parity report --check || status=$?; fi
        exit "$status"
