- id: vulngate
  name: vulngate
  description: Fails a commit that adds a cue, or code that lacks a known security fix
  entry: vulngate scan --staged --fail --top 0
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
