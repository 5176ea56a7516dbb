---
release_pip_environment: {}
release_python: python3
