#!/usr/bin/env bash
# Finds pstack-parity on the path, or in the release that this action is from. If neither has it,
# gives the key under which a build is cached.
set -eo pipefail
command -v pstack-parity && exit
bin=$RUNNER_TEMP/pstack-parity/bin
echo "$bin" >> "$GITHUB_PATH"

# Each step is checked by hand, since errexit is off in a condition.
download() {
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) target=x86_64-unknown-linux-gnu ;;
    Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
    macOS-X64) target=x86_64-apple-darwin ;;
    macOS-ARM64) target=aarch64-apple-darwin ;;
    Windows-X64) target=x86_64-pc-windows-msvc ;;
    *) return 1 ;;
  esac
  archive=pstack-parity-$target.tar.gz
  [[ $ACTION_REPOSITORY && $ACTION_REF == v* ]] && cd "$(mktemp -d)" &&
    gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "$archive" --pattern SHA256SUMS ||
    return 1
  digest=$(sha256sum "$archive" 2> /dev/null || shasum -a 256 "$archive")
  if ! grep -qxF "${digest:0:64}  $archive" SHA256SUMS; then
    echo "::warning::$archive does not have the digest that its release lists, so it is not used"
    return 1
  fi
  # tar gets no path, since it would read the backslashes of a Windows one as escapes.
  mkdir -p "$bin" && (cd "$bin" && tar -xzf -) < "$archive" && "$bin/pstack-parity" --version
}
(download) && exit

rm -rf "$bin"
sources=$(cd "$GITHUB_ACTION_PATH" && find Cargo.* src -type f | sort | xargs git hash-object)
echo "key=pstack-parity-$RUNNER_OS-$RUNNER_ARCH-$(git hash-object --stdin <<< "$sources")" >> "$GITHUB_OUTPUT"
