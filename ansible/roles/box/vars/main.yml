---
box_role: "{{ role_path | dirname }}/box"
box_home: /var/lib/newscomm/box
box_firmware: /boot/firmware/config.txt
box_known_hosts: /etc/newscomm/known_hosts
box_all_settings: >-
  {{ {'sync': box_link} | combine(box_voice if box_microphone else {}, box_radio_link if box_audio == 'bluetooth' else {})
     | combine(box_settings, recursive=true, list_merge='prepend') }}
box_radio_link:
  audio: {latency_s: 0.12}  # Bluetooth takes its sound in bursts, and the car's own delay is longer.
box_voice:
  voice: {enabled: true, device: "{{ box_microphone }}"}
box_voice_packages: ["pocketsphinx>=5.0.4,<5.2", soxr]  # The voice extra.
box_link:
  server: "newscomm@{{ '[%s]' % box_server_address if ':' in box_server_address else box_server_address }}:"
  read_key: "{{ box_home }}/keys/read_key"
  write_key: "{{ box_home }}/keys/write_key"
  known_hosts: "{{ box_known_hosts }}"
  # With an alias, the pinned key holds whichever way the server is reached.
  ssh_options: ["Port={{ box_server_port }}", HostKeyAlias=newscomm-server, StrictHostKeyChecking=yes]

box_units: >-
  {{ ['newscomm-player.service', 'newscomm-sync.service', 'newscomm-sync.timer']
     + ['newscomm-player.service.d/ignition.conf'] * ('ignition' in box_settings)
     + ['newscomm-bluetooth.service'] * (box_audio == 'bluetooth') }}

box_files: >-
  {{ box_usual_files | combine(box_audio_files[box_audio], box_ignition_files if 'ignition' in box_settings else {}) }}
box_usual_files:
  /etc/newscomm/known_hosts: "newscomm-server {{ (box_host_key.content | b64decode).split()[:2] | join(' ') }}\n"
  /etc/NetworkManager/dispatcher.d/90-newscomm: "{{ lookup('file', box_role ~ '/files/sync-when-up', rstrip=false) }}"
box_ignition_files:
  /etc/polkit-1/rules.d/50-newscomm.rules: "{{ lookup('file', box_role ~ '/files/power-off.rules', rstrip=false) }}"
box_audio_files:
  usb:
    /etc/modprobe.d/zz-newscomm.conf: |
      # Card 0 is ALSA's default. Keep it for USB, even if that is plugged in late.
      options snd slots=snd_usb_audio
      options snd_usb_audio index=0
    /etc/alsa/conf.d/60-newscomm.conf: |
      # ALSA's own default shares the card through a mixer, whose long periods would delay each press.
      pcm.!default { type plug; slave.pcm "hw:0" }
  i2s:
    /etc/asound.conf: |
      pcm.!default { type plug; slave.pcm "hw:CARD={{ box_i2s_card }}" }
  bluetooth:
    /etc/asound.conf: |
      pcm.!default { type plug; slave.pcm { type bluealsa; device "{{ box_bluetooth_address }}"; profile "a2dp" } }
    /etc/default/newscomm-bluetooth: |
      CAR={{ box_bluetooth_address }}
    /etc/systemd/system/bluealsa.service.d/newscomm.conf: |
      # PortAudio closes and reopens the stream as it starts.
      [Service]
      ExecStart=
      ExecStart=/usr/bin/bluealsa --profile=a2dp-source --keep-alive=5
  system: {}

# Whatever pip would have to compile comes from Debian.
box_debian_packages:
  - i2c-tools
  - iproute2
  - libportaudio2
  - openssh-client
  - python3-cffi
  - python3-numpy
  - python3-soundfile
  - python3-venv
  - rsync
box_wanted_packages: >-
  {{ box_debian_packages + box_packages
     + ['python3-gpiozero', 'python3-lgpio'] * (box_archive.matched > 0)
     + ['python3-rpi-lgpio'] * (box_archive.matched > 0 and box_settings.display.wiring | default('') == 'parallel')
     + ['polkitd'] * ('ignition' in box_settings)
     + ['bluez', 'bluez-alsa-utils'] * (box_audio == 'bluetooth') }}
