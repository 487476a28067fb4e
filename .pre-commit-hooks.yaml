- id: intopy-check
  name: intopy check
  description: Find faults in the Lua files that changed.
  entry: intopy check
  # A file's name may start with a dash. In `entry`, this would hide the user's options.
  args: [--]
  language: python
  types: [lua]
  require_serial: true
  # Warnings don't fail the hook, and pre-commit hides what a passing hook prints.
  verbose: true
- id: intopy-transpile
  name: intopy transpile
  description: Fail if the generated Python is out of date.
  entry: intopy transpile --check
  language: python
  pass_filenames: false
  always_run: true
- id: intopy-golden
  name: intopy golden
  description: Compare a golden folder with its records.
  entry: intopy golden
  language: python
  pass_filenames: false
  always_run: true
