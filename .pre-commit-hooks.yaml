- id: intopy-check
  name: intopy check
  description: Find faults in the Lua files that changed.
  entry: intopy check
  language: python
  types: [lua]
  require_serial: true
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
