---
- name: Look for Raspberry Pi's package archive, which has lgpio
  ansible.builtin.find:
    paths: /etc/apt/sources.list.d
    patterns: raspi.*
  register: box_archive

# The lists are fetched only when a package is missing, which spares a locked card's memory.
- name: Look for missing packages
  ansible.builtin.command:
    argv: "{{ ['dpkg-query', '--show', '--showformat=${db:Status-Status}\\n'] + box_wanted_packages }}"
  register: box_installed
  changed_when: false
  failed_when: false

- name: Install Debian packages
  ansible.builtin.apt:
    name: "{{ box_wanted_packages }}"
    install_recommends: false
    update_cache: true
  when: box_installed.rc != 0 or box_installed.stdout_lines | unique != ['installed']

- name: Make the account
  ansible.builtin.import_role:
    name: release
    tasks_from: account
  vars:
    release_side: box

- name: Find the hardware's groups
  ansible.builtin.getent:
    database: group

- name: Let the player use the hardware
  ansible.builtin.user:
    name: newscomm
    groups: "{{ ['audio', 'bluetooth', 'gpio', 'i2c', 'input'] | select('in', ansible_facts.getent_group) }}"
    append: true

- name: Install the player
  ansible.builtin.import_role:
    name: release
  vars:
    release_side: box
    release_settings: "{{ box_all_settings }}"
    release_units: "{{ box_units }}"
    release_files: "{{ box_files }}"
    release_packages: "{{ box_python_packages + (box_voice_packages if box_all_settings.voice.enabled | default(false) else []) }}"
