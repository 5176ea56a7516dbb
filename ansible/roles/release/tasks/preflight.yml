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

# pocketsphinx has no wheel for 3.14. scripts/make-venv holds the same range.
- name: Check Python's version
  vars:
    release_refusals:
      server: [The server needs, "install one of those with its venv module, and set server_python to its path"]
      box: [Voice commands need, "flash Bookworm or Trixie, or remove box_microphone"]
  ansible.builtin.assert:
    that: release_python_version.stdout | default('') in ['3.11', '3.12', '3.13']
    fail_msg: >-
      {{ release_refusals[release_side][0] }} Python 3.11 to 3.13, and {{ release_python }} is
      {{ release_python_version.stdout | default('not installed', true) }}; {{ release_refusals[release_side][1] }}.
    quiet: true
  when: release_side == 'server' or release_settings.voice.enabled | default(false)

- name: Check the settings
  ansible.builtin.command:
    argv: "{{ [ansible_playbook_python, role_path ~ '/files/check_settings.py', release_side] + release_sound_pins | default([]) }}"
    stdin: "{{ release_toml }}"
  delegate_to: localhost
  become: false
  changed_when: false
  check_mode: false
