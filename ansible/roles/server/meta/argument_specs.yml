---
argument_specs:
  main:
    short_description: Install the NewsComm server
    options:
      server_admins:
        description: The users who may write to the watch folder.
        type: list
        elements: str
      server_settings:
        description: The contents of server.toml.
        type: dict
      server_console_password:
        description: The web console's password.
        type: str
        no_log: true
      server_stations:
        description: Live streams to record as news.
        type: list
        elements: dict
        options:
          name: {description: What it is called., type: str, required: true}
          url: {description: Its stream or playlist., type: str}
          at: {description: A cron line or the likes of hourly., type: str}
          minutes: {description: The length of a bulletin., type: float}
          state: {description: Whether it is recorded., type: str, choices: [present, absent]}
      server_packages:
        description: More Debian packages.
        type: list
        elements: str
      server_python:
        description: The Python that the server runs on, which must be 3.14.
        type: str
      server_python_packages:
        description: More Python packages.
        type: list
        elements: str
