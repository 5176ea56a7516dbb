---
- name: Check the system
  ansible.builtin.assert:
    that: ansible_facts.os_family == 'Debian' and ansible_facts.distribution_release in ['bookworm', 'trixie']
    fail_msg: >-
      A box needs Raspberry Pi OS Lite, Bookworm or Trixie. This is
      {{ ansible_facts.distribution }} {{ ansible_facts.distribution_version }}; flash the card again.
    quiet: true

- name: Check the box's name
  ansible.builtin.assert:
    that: box_name is match('\w[\w.-]{0,39}$')
    fail_msg: "{{ box_name }} cannot name a box; set box_name to up to 40 letters, digits, dots, - and _."
    quiet: true

- name: Check that the box can find the server
  ansible.builtin.assert:
    that: box_server_address is not match('$|localhost$|127[.]|::1$')
    fail_msg: >-
      The inventory needs a host in the group server, and an address by which the box can reach it.
      Set box_server_address, such as study.local.
    quiet: true

- name: Check the Bluetooth address
  ansible.builtin.assert:
    that: box_audio != 'bluetooth' or box_bluetooth_address | string is match('([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}$')
    fail_msg: Set box_bluetooth_address to the car's, in quotes, such as "00:1A:7D:DA:71:13".
    quiet: true

# A 32-bit system may run on a 64-bit kernel, so the architecture alone does not tell.
- name: Check that the recogniser can be installed
  ansible.builtin.command: getconf LONG_BIT
  register: box_bits
  changed_when: false
  check_mode: false
  when: box_all_settings.voice.enabled | default(false)

- name: Refuse voice commands on a 32-bit system
  ansible.builtin.assert:
    that: box_bits.stdout | default('64') == '64'
    fail_msg: >-
      Voice commands need 64-bit Raspberry Pi OS, on a Zero 2 W or a Pi 3 or later, because the recogniser
      comes ready-built for no other. Flash that, or remove box_microphone.
    quiet: true

# The loop counts, so that no password is printed. YAML would read an unquoted 01234567 as another number.
- name: Check the Wi-Fi networks
  ansible.builtin.assert:
    that:
      - box_wifi[item].keys() | list is subset(['ssid', 'password', 'priority', 'hidden'])
      - box_wifi[item].ssid | default(0) is string and box_wifi[item].ssid is match('.{1,32}\Z')
      - box_wifi[item].password | default('') is string
      - box_wifi[item].password | default('') is match('(.{8,64})?\Z')
    fail_msg: >-
      Network {{ item + 1 }} of box_wifi needs an ssid and, unless it is open, a password of 8 to 64 characters.
      Put both in quotes. It may also have priority and hidden.
    quiet: true
  loop: "{{ range(box_wifi | length) | list }}"

- name: Check the settings
  ansible.builtin.import_role:
    name: release
    tasks_from: preflight
  vars:
    release_side: box
    release_settings: "{{ box_all_settings }}"
    release_sound_pins: "{{ ['18', '19', '20', '21'] if box_audio == 'i2s' else [] }}"
