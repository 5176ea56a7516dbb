---
# Copy this to inventory.yml and edit it. docs/deploying.md explains every setting.
server:
  hosts:
    study:
      ansible_host: study.local
      ansible_user: me
      # Live radio to record as news.
      # server_stations:
      #   - {name: Island Radio, url: "https://radio.example/live.m3u", at: "weekdays 07:00", minutes: 5}

boxes:
  hosts:
    car:
      ansible_host: car.local
      ansible_user: me
  vars:
    box_audio: usb  # or i2s, or bluetooth
    box_wifi:
      - ssid: Home
        password: correct horse battery
    # Any table of device.toml.
    box_settings:
      display:
        wiring: i2c
