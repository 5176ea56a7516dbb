---
release_pip_environment: {}
release_python: python3
release_torch_index: https://download.pytorch.org/whl/cpu
