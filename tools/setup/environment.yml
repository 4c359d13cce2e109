# The course's tools, for a user without root. docs/installing.md says how to use this.
name: weft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - cmake>=3.22
  - gcc>=12
  - gdb>=12
  - gxx>=12
  - make
  - markdown-it-py
  - matplotlib-base>=3.6
  - ninja
  - numpy>=1.21
  - python>=3.10
  - pyyaml
  - tqdm
  - universal-ctags
  - wrk
