---
box_name: "{{ inventory_hostname }}"
box_settings: {}
box_wifi: []
box_audio: usb
box_i2s_overlay: hifiberry-dac
box_i2s_card: sndrpihifiberry
box_bluetooth_address: ""
box_microphone: ""
box_server: "{{ groups.server | default([]) | first | default('') }}"
box_server_address: "{{ hostvars[box_server].ansible_host | default(box_server) if box_server else '' }}"
box_server_port: "{{ hostvars[box_server].ansible_port | default(22) if box_server else 22 }}"
box_packages: []
box_python_packages: []
