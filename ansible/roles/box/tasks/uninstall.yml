---
- name: Give the card its usual boot back
  ansible.builtin.include_role:
    name: card
    tasks_from: uninstall

- name: Remove the program
  ansible.builtin.import_role:
    name: release
    tasks_from: uninstall
  vars:
    release_side: box

- name: Remove the firmware's settings
  ansible.builtin.blockinfile:
    path: "{{ box_firmware }}"
    marker: "# {mark} NewsComm box"
    state: absent
  when: card_is_pi
