---
- name: Forget that the box is up to date, in case this run fails
  ansible.builtin.file:
    path: "{{ card_stamp_file }}"
    state: absent

- name: Make the boot partition writable
  ansible.builtin.import_tasks: open_boot.yml

- name: Take the overlay off the kernel's command line
  ansible.builtin.replace:
    path: "{{ card_boot }}/cmdline.txt"
    regexp: ' overlayroot=\S*|^overlayroot=\S* '

- name: Leave the overlay
  when: card_is_locked
  block:
    - name: Reboot with a writable system
      ansible.builtin.reboot:
      tags: [reboot]

    - name: Inspect the card again
      ansible.builtin.import_tasks: inspect.yml

    - name: Check that the system is writable
      ansible.builtin.assert:
        that: not card_is_locked or ansible_check_mode
        fail_msg: The system is still read-only. Something else turns the overlay on; see /etc/overlayroot.conf.
        quiet: true

    - name: Make the boot partition writable again
      ansible.builtin.import_tasks: open_boot.yml
