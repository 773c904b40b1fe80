# For --sdm conda. A test keeps this list in step with pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.13
  - pip
  - pip:
      - anndata>=0.11
      - h5py>=3.11
      - igraph>=0.11
      - jinja2>=3.1
      - jsonschema>=4.21
      - llvmlite>=0.43
      - matplotlib>=3.9
      - numba>=0.60
      - numpy>=2.0
      - pandas>=2.2
      - pgenlib>=0.91
      - pooch>=1.8
      - pyarrow>=17
      - pysam>=0.22
      - pyyaml>=6
      - scikit-learn>=1.5
      - scipy>=1.15
      - snakemake>=9.27,<10
      - snakemake-executor-plugin-slurm>=2.8
      - threadpoolctl>=3.5
      - tqdm>=4.66
