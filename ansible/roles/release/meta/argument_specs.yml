---
argument_specs:
  main:
    short_description: Install the checkout as a new release, and switch to it if it works
    options:
      release_side:
        description: Which half of NewsComm.
        choices: [box, server]
        required: true
      release_settings:
        description: The contents of its TOML file.
        type: dict
        required: true
      release_units:
        description: The files of systemd/ to install. The first is the daemon that must start.
        type: list
        elements: str
        required: true
      release_files:
        description: The text of other files that belong to the release, by path.
        type: dict
        required: true
      release_packages:
        description: More Python packages.
        type: list
        elements: str
        required: true
      release_pip_environment:
        description: Variables for pip, such as PIP_INDEX_URL.
        type: dict
      release_python:
        description: The Python that the release runs on.
        type: str
