name: toptag
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  # Physics
  - root_base=6.38.00
  - delphes=3.5.1
  - pythia8=8.312
  - fastjet-cxx-devel=3.5.2
  - tk=8.6
  # C++ core
  - cxx-compiler=1.11.0
  - cmake=4.4
  - ninja=1.13
  - patchelf=0.19
  - pybind11=3.0
  - scikit-build-core=1.1
  - libdeflate=1.25
  - nlohmann_json=3.12
  - onnxruntime-cpp=1.24.2
  - pugixml=1.15
  - xrootd=5.9
  - xxhash=0.8
  # Python
  - awkward=2.9
  - cryptography=50.0
  - dask-jobqueue=0.9
  - distributed=2026.8
  - filelock=4.2
  - h5py=3.16
  - hdf5plugin=6.0
  - jinja2=3.1
  - matplotlib-base=3.11
  - numpy=2.4
  - onnx=1.22
  - pandas=3.0
  - pydantic=2.14
  - pytorch=2.13.0=cpu_mkl*
  - rich=15.0
  - safetensors=0.8
  - scipy=1.17
  - typer=0.27
  - uproot=5.7
  # Tests, checks and benchmark baselines
  - clang-format=22.1
  - fastjet-contrib-devel=1.105
  - hypothesis=6.170
  - mypy=2.3
  - pytest=9.1
  - pytest-xdist=3.8
  - ruff=0.16
  - scikit-learn=1.9
  - time=1.9
  - pip
  - pip:
      - correctionlib==2.9.0
      - fastjet==3.5.2.0
      - hist==2.12.1
      - import-linter==2.18
      # conda-forge's are too old for this Torch.
      - onnx-ir==1.1.0
      - onnxscript==0.7.2
      # conda-forge's do not solve with the rest. PyTables only writes the tests' HDF5 files.
      - pyarrow==27.0.0
      - tables==3.12.0
