---
- name: Look for the firmware's settings
  ansible.builtin.stat:
    path: "{{ box_firmware }}"
  register: box_firmware_file

- name: Turn on I2C and the sound card
  ansible.builtin.blockinfile:
    path: "{{ box_firmware }}"
    marker: "# {mark} NewsComm box"
    # A dtparam would go to the overlay above it, which the empty dtoverlay ends.
    block: |
      [all]
      dtoverlay=
      dtparam=i2c_arm={{ 'on' if box_settings.display.wiring | default('i2c') == 'i2c' else 'off' }}
      # Sound: {{ box_audio }}
      {{ 'dtoverlay=' ~ box_i2s_overlay if box_audio == 'i2s' else '' }}
  when: box_firmware_file.stat.exists
  register: box_firmware_block

- name: Reboot with that hardware  # noqa: no-handler
  ansible.builtin.reboot:
  when: box_firmware_block is changed and card_is_pi

- name: Pair with the car, which must be on and searching
  ansible.builtin.script:
    cmd: pair {{ box_bluetooth_address }}
  when: box_audio == 'bluetooth' and card_is_pi
  register: box_pairing
  changed_when: "'Newly paired' in box_pairing.stdout"
