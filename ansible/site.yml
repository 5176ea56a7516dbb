---
- name: Install or upgrade the server
  hosts: server
  become: true
  roles:
    - server

- name: Install or upgrade the boxes
  hosts: boxes
  become: true
  roles:
    - box
