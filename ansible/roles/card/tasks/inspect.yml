---
- name: Read the real mounts
  ansible.builtin.command: findmnt --json --list --output TARGET,SOURCE,FSTYPE,OPTIONS
  register: card_findmnt
  changed_when: false
  check_mode: false

- name: Index them by folder
  ansible.builtin.set_fact:
    card_mounts: "{{ dict(listed | map(attribute='target') | zip(listed)) }}"
  vars:
    listed: "{{ (card_findmnt.stdout | from_json).filesystems }}"

- name: Note what kind of system this is
  ansible.builtin.set_fact:
    card_is_pi: "{{ card_boot in card_mounts }}"
    card_is_locked: "{{ card_mounts['/'].source == 'overlayroot' }}"
