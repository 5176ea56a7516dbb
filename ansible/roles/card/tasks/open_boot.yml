---
- name: Remount the boot partition for writing
  ansible.builtin.command:  # noqa: command-instead-of-module (the module would remount it as fstab says)
    argv: [mount, -o, "remount,rw", "{{ card_boot }}"]
  when: "'ro' in card_mounts[card_boot].options.split(',')"
  changed_when: true
