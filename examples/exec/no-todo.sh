#!/bin/sh
# A gate in shell and jq: fails each line of the first artifact that holds TODO.
set -eu
request=$(cat)
name=$(printf %s "$request" | jq -er '.artifacts[0].name')
path=$(printf %s "$request" | jq -er '.artifacts[0].path')

jq --null-input --raw-input --arg name "$name" '
  [inputs] | to_entries | map(select(.value | contains("TODO")) | {
    rule: "todo", severity: "error", message: .value, help: "Do it, or say why not.",
    location: {artifact: $name, line: (.key + 1)}
  })
  | {verdict: (if length > 0 then "fail" else "pass" end), retryable: true, findings: .}
' "$path"
