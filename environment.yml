# conda env create -f environment.yml && conda activate facelib
# The lock file is the one list of versions, so this gives what `make setup` gives.
name: facelib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - -r requirements.lock
      - -e .
