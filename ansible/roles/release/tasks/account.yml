---
- name: Make the user newscomm
  ansible.builtin.user:
    name: newscomm
    system: true
    home: /var/lib/newscomm
    create_home: false
    # sshd needs a shell for the boxes' forced commands, and an account that is not locked. No password matches *.
    shell: /bin/sh
    password: "*"

# sshd ignores the boxes' keys if a folder above them is writable by anyone else.
- name: Make the data area
  ansible.builtin.file:
    path: /var/lib/newscomm
    state: directory
    owner: root
    mode: "0755"

- name: Make the home
  ansible.builtin.file:
    path: "{{ release_home }}"
    state: directory
    owner: newscomm
    group: newscomm
    mode: "0711"
