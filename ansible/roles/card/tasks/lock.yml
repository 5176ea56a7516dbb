---
- name: Install the overlay
  ansible.builtin.apt:
    name: [busybox, overlayroot]
    cache_valid_time: 86400
  tags: [packages]

- name: Mount the boot partition read-only
  ansible.builtin.replace:
    path: "{{ card_etc }}/fstab"
    regexp: '^([^#\s]+[ \t]+{{ card_boot }}[ \t]+vfat[ \t]+)(?!ro,)(\S+)'
    replace: '\1ro,\2'

- name: Put the overlay on the kernel's command line
  ansible.builtin.lineinfile:
    path: "{{ card_boot }}/cmdline.txt"
    regexp: '^(?!.*overlayroot=)(.*root=.*?)\s*$'
    line: '\1 {{ card_overlay }}'
    backrefs: true
