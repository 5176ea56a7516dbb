---
argument_specs:
  main:
    short_description: Turn a Raspberry Pi into a NewsComm box
    options:
      box_name:
        description: Its name on the server, which keeps its history.
        type: str
      box_settings:
        description: The contents of device.toml. The link to the server is filled in.
        type: dict
      box_wifi:
        description: Networks, each with ssid, and optionally password, priority and hidden.
        type: list
        elements: dict
        no_log: true
      box_audio:
        description: The output. With system, ALSA is left as it is.
        choices: [usb, i2s, bluetooth, system]
      box_i2s_overlay:
        description: The I2S card's device tree overlay.
        type: str
      box_i2s_card:
        description: The I2S card's name in /proc/asound/cards.
        type: str
      box_bluetooth_address:
        description: The car's Bluetooth address.
        type: str
      box_microphone:
        description: Part of a microphone's name, such as USB. It turns voice commands on.
        type: str
      box_server:
        description: The server's name in the inventory.
        type: str
      box_server_address:
        description: The server's name or address, as the box sees it.
        type: str
      box_server_port:
        description: The server's ssh port, as the box sees it.
        type: int
      box_packages:
        description: More Debian packages.
        type: list
        elements: str
      box_python_packages:
        description: More Python packages.
        type: list
        elements: str
