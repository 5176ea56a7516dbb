---
- name: Check the inventory and the system
  ansible.builtin.import_tasks: preflight.yml

- name: Read the server's host key
  ansible.builtin.slurp:
    src: /etc/ssh/ssh_host_ed25519_key.pub
  delegate_to: "{{ box_server }}"
  register: box_host_key

- name: Unlock the card
  ansible.builtin.include_role:
    name: card
    tasks_from: unlock

- name: Set the box up
  block:
    - name: Install the player
      ansible.builtin.import_tasks: install.yml

    - name: Add Wi-Fi networks
      ansible.builtin.import_tasks: wifi.yml

    - name: Set up the hardware
      ansible.builtin.import_tasks: hardware.yml

    - name: Connect the box to the server
      ansible.builtin.import_tasks: link.yml
  # A box whose upgrade failed goes back in the car all the same.
  always:
    - name: Lock the card
      ansible.builtin.include_role:
        name: card
