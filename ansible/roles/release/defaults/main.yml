---
release_pip_environment: {}
release_torch_index: https://download.pytorch.org/whl/cpu
