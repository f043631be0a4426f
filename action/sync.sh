#!/usr/bin/env bash
# Applies upstream's changes on a branch, and opens or updates its one pull request.
# shellcheck source=action/inputs.sh
source "$(dirname "$0")/inputs.sh"

if [[ $(git status --porcelain) ]]; then
  echo "::error::the checkout has changes, which a sync would commit with its own"
  exit 2
fi
base=$(git branch --show-current)
start=$(git rev-parse HEAD)
branch=${BRANCH:-parity/sync${NAME:+-$NAME}}
if [[ ! $base || $base == "$branch" || $branch == -* ]]; then
  echo "::error::a sync starts from the branch that is checked out, and pushes another"
  exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# While the pull request is open, its branch only grows: someone may have settled conflicts there.
open=$(gh pr list --head "$branch" --base "$base" --state open --json number,isCrossRepository \
  --jq '[.[] | select(.isCrossRepository | not)][0].number // empty')
pushed=$(git ls-remote origin "refs/heads/$branch" | cut -f1)
if [[ $open ]]; then
  git fetch --quiet --no-tags origin "refs/heads/$branch"
  git switch --quiet --detach FETCH_HEAD
else
  git switch --quiet --detach
fi
trap 'git switch --quiet --discard-changes "$base"; rm -rf "$work"' EXIT

# GitHub refuses the job's token a push that changes a workflow, and upstream's code should not run
# before someone has read it. Such changes wait in a patch, which the next run takes up again.
root=$PWD
until [[ -f $root/parity/config.toml || $root == / ]]; do root=$(dirname "$root"); done
workflows=:/.github/workflows
held=$root/parity/workflows.patch
if [[ -f $held ]] && git -C "$(git rev-parse --show-toplevel)" apply "$held"; then rm "$held"; fi

if is_on "$RESTORE"; then pstack-parity pin; fi
pstack-parity sync "--to=${TO:-HEAD}" ${NAME:+"--name=$NAME"} --apply --format markdown > "$work/audit.md"
git add --all -- :/
if ! git diff --cached --quiet -- "$workflows"; then
  git diff --cached --binary --no-relative --no-ext-diff --src-prefix=a/ --dst-prefix=b/ -- "$workflows" >> "$held"
  git restore --staged --worktree -- "$workflows"
  git add --force -- "$held"
fi
# A commit that changes nothing of ours moves the pin alone, and is not worth a review.
if [[ ! $(git status --porcelain -- :/ ':(top,exclude,glob)**/parity/upstream.lock') ]]; then
  echo "Upstream has nothing new." | tee -a "$GITHUB_STEP_SUMMARY"
  exit
fi
cat "$work/audit.md" >> "$GITHUB_STEP_SUMMARY"
if [[ -f $root/evidence/parity.json ]]; then pstack-parity report; fi

title=$(sed -n '1{s/^# Port audit: /Sync /;s/\\//g;p;}' "$work/audit.md")
git add --all -- :/
git -c 'user.name=github-actions[bot]' -c 'user.email=41898282+github-actions[bot]@users.noreply.github.com' \
  commit --quiet --message "$title"
git push --quiet "--force-with-lease=refs/heads/$branch:$pushed" origin "HEAD:refs/heads/$branch"

{
  pstack-parity score --format markdown --exit-zero | sed -n '1s/^## \(.*\)/**\1.**\n/p'
  if [[ -f $root/parity/conflicts.toml ]]; then
    printf '%s\n\n' "To settle the conflicts, run \`pstack-parity resolve\` on this branch."
  fi
  if [[ -f $held ]]; then
    patch=$(git ls-files --full-name -- "$held")
    printf '%s\n\n' "**Changes to \`.github/workflows\` were held back.** Read \`$patch\`, apply it with \`git apply\` at the top of this branch, and remove it."
  fi
  git -C "$root" diff --name-only --relative --no-renames --diff-filter=A "$start" HEAD -- 'evidence/sync-*.md' |
    while read -r audit; do cat "$root/$audit"; echo; done
} > "$work/links.md"
# Any other link to one of upstream's pull requests would leave a note about ours there.
sed -E 's#]\(https://github\.com/([^)]*/pull/[0-9]+)\)#](https://redirect.github.com/\1)#g' \
  "$work/links.md" > "$work/whole.md"
# A pull request's body holds 65,536 characters.
LC_ALL=C awk '{ size += length + 1 } size > 64000 { print "\nThe rest is in `evidence/` on this branch."; exit } 1' \
  "$work/whole.md" > "$work/body.md"
if [[ $open ]]; then
  gh pr edit "$open" --title "$title" --body-file "$work/body.md"
else
  gh pr create --head "$branch" --base "$base" --title "$title" --body-file "$work/body.md"
fi
