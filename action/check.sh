#!/usr/bin/env bash
# The gate, with annotations and a summary. On a pull request, the summary is of what that changed.
# shellcheck source=action/inputs.sh
source "$(dirname "$0")/inputs.sh"

# The commit that the checked-out one is to be compared with. A checkout has one commit by default.
base() {
  local parents commit=$BASE
  read -ra parents <<< "$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs)"
  # GitHub's test merge is on the newest commit of the base branch, which the event may not name.
  if [[ $GITHUB_REF == refs/pull/*/merge && ${#parents[@]} == 2 && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
    commit=${parents[0]}
  fi
  git cat-file -e "$commit" 2> /dev/null || git fetch --quiet --no-tags --depth=1 origin "$commit" || return 1
  echo "$commit"
}

# Anyone can write a comment that starts with the marker, so only our own is taken for ours.
comment() {
  local marker me id login type first found path=repos/$GITHUB_REPOSITORY/issues
  marker="<!-- pstack-parity $(git rev-parse --show-prefix | git hash-object --stdin) -->"
  me=$(gh api user --jq .login 2> /dev/null) || me=
  gh api --paginate "$path/$PULL_REQUEST/comments" \
    --jq '.[] | [.id, .user.login, .user.type, (.body | split("\n")[0])] | @tsv' > "$work/comments" || return 1
  while IFS=$'\t' read -r id login type first; do
    if [[ $first == "$marker"* && ($type == Bot || $login == "$me") ]]; then found=$id; fi
  done < "$work/comments"
  { echo "$marker"; cat "$work/summary.md"; } > "$work/comment.md"
  if [[ $found ]]; then
    gh api --silent --method PATCH "$path/comments/$found" --field "body=@$work/comment.md"
  else
    gh api --silent --method POST "$path/$PULL_REQUEST/comments" --field "body=@$work/comment.md"
  fi
}

# With nothing pinned, or an origin that is a folder of someone's machine, there is nothing to fetch.
check_pin() {
  local status=0
  pstack-parity pin --check 2> "$work/errors" || status=$?
  if [[ $status == 2 ]] && ! grep -qv 'nothing is pinned\|is a folder on another machine' "$work/errors"; then
    echo "::warning::upstream is not pinned from a URL, so it was not checked against its origin"
    return
  fi
  cat "$work/errors" >&2
  return "$status"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
score=(pstack-parity score ${FLOOR:+"--floor=$FLOOR"} ${ALLOW:+"--allow=${ALLOW// /}"})
if is_on "$RESTORE"; then pstack-parity pin; fi
if [[ $BASE ]]; then
  if since=$(base); then
    score+=("--since=$since")
  else
    echo "::warning::the base of this pull request could not be fetched, so the summary is of the whole port"
  fi
fi

"${score[@]}" --format markdown --exit-zero > "$work/summary.md"
cat "$work/summary.md" >> "$GITHUB_STEP_SUMMARY"
if is_on "$COMMENT" && [[ $PULL_REQUEST ]] && ! comment; then
  echo "::warning::the comment could not be written. It needs pull-requests: write, which a fork does not get"
fi
status=0
"${score[@]}" --format github || status=$?
if is_on "${CHECK_PIN:-true}"; then check_pin || status=$?; fi
if is_on "$CHECK_REPORT"; then pstack-parity report --check || status=$?; fi
exit "$status"
