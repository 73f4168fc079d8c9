name: toptag
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Delphes needs a ROOT that is built for C++23, and there is none for a later Python.
  - python=3.13
  # Physics
  - root_base=6.38.00
  - delphes=3.5.1
  - pythia8=8.312
  - fastjet-cxx-devel=3.5.2
  - tk=8.6
  # C++ core. The compiler is ROOT's.
  - cxx-compiler=1.11.0
  - cmake=4.4
  - ninja=1.13
  - patchelf=0.19
  - pybind11=3.0 # Torch's
  - libdeflate=1.25
  - nlohmann_json=3.12
  - onnxruntime-cpp=1.24.2
  - pugixml=1.15
  - xrootd=5.9
  - xxhash=0.8
  # Python. ROOT and Torch bring conda-forge's NumPy, and PyPI's Torch has gigabytes of CUDA.
  - h5py=3.16
  - jinja2=3.1
  - matplotlib-base=3.11
  - numpy=2.5
  - pytorch=2.14.1=cpu_mkl*
  - scipy=1.18
  # Benchmark baselines
  - fastjet-contrib-devel=1.105
  - time=1.10
  - pip
  - pip:
      - awkward==2.16.0
      - cryptography==51.0.1
      - dask-jobqueue==0.9.0
      - distributed==2027.1.0
      - filelock==4.7.0
      - hdf5plugin==7.1.0
      - onnx==1.24.0
      - onnx-ir==1.2.0
      - onnxscript==0.7.2
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - rich==15.0.0
      - safetensors==0.8.0
      - scikit-build-core==1.2.1
      - typer==0.37.1
      - uproot==5.7.10
      # Tests, checks and benchmark baselines. PyTables only writes the tests' HDF5 files.
      - clang-format==23.1.8
      - correctionlib==2.9.0
      - fastjet==3.5.2.0
      - hist==2.12.1
      - hypothesis==6.179.0
      - import-linter==2.18
      - mypy==2.5.0
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - ruff==0.17.9
      - scikit-learn==1.10.0
      - tables==3.12.0
