---
- name: Wait for the data area
  ansible.builtin.systemd_service:
    name: var-lib-newscomm.mount
    state: started
  changed_when: false

- name: Inspect the card
  ansible.builtin.import_tasks: inspect.yml

- name: Check that the system is read-only and the data area is not
  ansible.builtin.assert:
    that:
      - card_is_locked
      - "'ro' in card_mounts[card_boot].options.split(',')"
      - card_mounts[card_data].fstype == 'ext4'
      - card_mounts[card_data].options.split(',') is superset(['rw', 'noatime', 'lazytime'])
    fail_msg: >-
      The card is not safe from power cuts: its mounts are not as they were set.
      On the box, see findmnt and /run/initramfs/overlayroot.log.
    quiet: true

# The marker is in memory, so it is only there if the box stayed locked for the whole play.
- name: Look for changes that the next boot would lose
  ansible.builtin.command:
    cmd: find etc opt usr ! -type d -cnewer {{ card_started_file }} ! -name resolv.conf ! -name fake-hwclock.data ! -name '*.pyc'
    chdir: "{{ card_upper }}"
  register: card_fleeting
  changed_when: false
  failed_when: false

- name: Record what the box was locked with
  ansible.builtin.copy:
    dest: "{{ card_stamp_file }}"
    content: "{{ card_stamp if card_work_done | bool and not card_fleeting.stdout else 'stale' }}\n"
    mode: "0600"

- name: Check that nothing will be lost
  ansible.builtin.assert:
    that: card_fleeting.stdout == ''
    fail_msg: >-
      The box was locked while {{ card_fleeting.stdout_lines[:3] | join(', ') }} changed.
      Run this once more, and it will unlock first.
    quiet: true
