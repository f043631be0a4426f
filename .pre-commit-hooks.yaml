- id: pstack-parity
  name: pstack-parity score
  description: Fail on drift from upstream that has no reason. Builds the tool with Rust.
  entry: pstack-parity score
  language: rust
  always_run: true
  pass_filenames: false

- id: pstack-parity-installed
  name: pstack-parity score
  description: The same, with the pstack-parity that is on the path.
  entry: pstack-parity score
  language: system
  always_run: true
  pass_filenames: false
