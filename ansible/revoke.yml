---
- name: Lock a box out, and keep its history for its replacement
  hosts: server
  become: true
  gather_facts: false
  tasks:
    - name: Check that a box is named
      ansible.builtin.assert:
        that: box is defined
        fail_msg: "Name the box: ansible-playbook revoke.yml -e box=car"
        quiet: true

    - name: Look for the box
      ansible.builtin.find:
        paths: /var/lib/newscomm/server/boxes
        file_type: directory
      register: folders

    - name: Check that the server knows it
      vars:
        names: "{{ folders.files | map(attribute='path') | map('basename') }}"
      ansible.builtin.assert:
        that: box | string in names
        fail_msg: "There is no box {{ box }}; the boxes are: {{ names | join(', ') }}"
        quiet: true

    - name: Remove its keys
      ansible.builtin.lineinfile:
        path: /var/lib/newscomm/server/authorized_keys
        regexp: " newscomm:{{ box | string | regex_escape }}$"
        state: absent
