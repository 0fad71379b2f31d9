# micromamba create -f environment.yml && micromamba activate fiberscope
name: fiberscope
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  # The compiled libraries come from conda-forge; pyproject.toml lists everything else.
  - h5py
  - matplotlib-base
  - numba>=0.68
  - numpy
  - pandas
  - scipy
  - pip:
      - --editable .[dev]
