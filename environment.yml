# micromamba create -f environment.yml && micromamba activate fiberscope
name: fiberscope
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  # The compiled libraries come from conda-forge; pyproject.toml lists everything else.
  - h5py
  - matplotlib-base
  - numba>=0.68
  - numpy
  - pandas
  - pyarrow!=25.0.0
  - scipy
  - pip:
      - --editable .[dev]
