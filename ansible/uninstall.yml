---
- name: Uninstall the boxes
  hosts: boxes
  become: true
  tasks:
    - name: Remove the player
      ansible.builtin.include_role:
        name: box
        tasks_from: uninstall

- name: Uninstall the server
  hosts: server
  become: true
  tasks:
    - name: Remove the server
      ansible.builtin.include_role:
        name: server
        tasks_from: uninstall
