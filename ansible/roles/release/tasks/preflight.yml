---
- name: Check the login
  ansible.builtin.assert:
    that: ansible_user | default('') != 'newscomm'
    fail_msg: The services run as the unprivileged user newscomm. Log in under another name.
    quiet: true

# The facts describe the Python that Ansible chose, which may be another.
- name: Ask Python for its version
  ansible.builtin.command:
    argv: ["{{ release_python }}", -c, "import sys; print('%d.%d' % sys.version_info[:2])"]
  register: release_python_version
  changed_when: false
  failed_when: false
  check_mode: false

- name: Check the server's Python
  vars:
    release_wanted: "{{ lookup('file', release_checkout ~ '/.python-version') }}"
  ansible.builtin.assert:
    that: release_python_version.stdout | default('') == release_wanted | string
    fail_msg: >-
      The server needs Python {{ release_wanted }}, and {{ release_python }} is
      {{ release_python_version.stdout | default('not installed', true) }}; install it as docs/deploying.md says,
      or set server_python to its path.
    quiet: true
  when: release_side == 'server'

- name: Check the settings
  ansible.builtin.command:
    argv: "{{ [ansible_playbook_python, role_path ~ '/files/check_settings.py', release_side] + release_sound_pins | default([]) }}"
    stdin: "{{ release_toml }}"
  delegate_to: localhost
  become: false
  changed_when: false
  check_mode: false
