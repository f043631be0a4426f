# shellcheck shell=bash
# What both modes share. Inputs come through the environment, and are never read as code.
set -eo pipefail

is_on() {
  case "$1" in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | "") return 1 ;;
    *) echo "::error::restore, check-pin, check-report and comment are true or false"; exit 2 ;;
  esac
}
