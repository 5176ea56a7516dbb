---
- name: Shut the boxes' keys out
  ansible.builtin.blockinfile:
    path: /etc/ssh/sshd_config
    marker: "# {mark} NewsComm"
    state: absent
  register: server_sshd

- name: Reload sshd  # noqa: no-handler
  ansible.builtin.systemd_service:
    name: ssh
    state: reloaded
  when: server_sshd is changed

- name: Remove the program
  ansible.builtin.import_role:
    name: release
    tasks_from: uninstall
  vars:
    release_side: server

- name: Remove the models
  ansible.builtin.file:
    path: /var/cache/newscomm
    state: absent
