- id: pstack-parity
  name: pstack-parity score
  description: Fail on drift from upstream that has no reason. Builds the tool with Rust.
  entry: pstack-parity score --tracked
  stages: [pre-commit]
  language: rust
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: pstack-parity-installed
  name: pstack-parity score
  description: The same, with the pstack-parity that is on the path.
  entry: pstack-parity score --tracked
  stages: [pre-commit]
  language: system
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
