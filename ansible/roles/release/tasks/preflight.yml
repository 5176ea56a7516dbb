---
- name: Check the login
  ansible.builtin.assert:
    that: ansible_user | default('') != 'newscomm'
    fail_msg: The services run as the unprivileged user newscomm. Log in under another name.
    quiet: true

- name: Check the settings
  ansible.builtin.command:
    argv: "{{ [ansible_playbook_python, role_path ~ '/files/check_settings.py', release_side] + release_sound_pins | default([]) }}"
    stdin: "{{ release_toml }}"
  delegate_to: localhost
  become: false
  changed_when: false
  check_mode: false
