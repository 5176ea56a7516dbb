---
- name: Inspect the card
  ansible.builtin.import_tasks: inspect.yml

- name: Give a Pi its usual boot back
  when: card_is_pi
  block:
    - name: Make the system writable
      ansible.builtin.include_tasks: open.yml

    - name: Mount the boot partition for writing, and keep pairings in the system
      ansible.builtin.replace:
        path: "{{ card_etc }}/fstab"
        regexp: '^(\S+[ \t]+{{ card_boot }}[ \t]+vfat[ \t]+)ro,|^{{ card_data }}/bluetooth .*\n'
        replace: '\1'

    - name: Remove the firmware's settings
      ansible.builtin.blockinfile:
        path: "{{ card_boot }}/config.txt"
        marker: "# {mark} NewsComm card"
        state: absent

    - name: Unmask services
      ansible.builtin.file:
        path: "{{ card_etc }}/systemd/system/{{ item }}"
        state: absent
      loop: "{{ card_idle_units }}"

- name: Remove the system's settings
  ansible.builtin.file:
    path: "{{ card_etc }}/{{ item }}"
    state: absent
  loop: "{{ card_files | list }}"
