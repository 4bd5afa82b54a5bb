# From the top of the checkout: conda env create -f environment.yml && conda activate woelib
name: woelib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - make
  - pip
  # Every Python package, JupyterLab included, comes from the lock, so that this environment and
  # the one that `make` creates give the same report.
  - pip:
      - -r requirements.lock
      - -e .
