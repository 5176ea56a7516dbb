---
- name: Inspect the card
  ansible.builtin.import_tasks: inspect.yml

- name: Set up a writable system
  when: not card_is_locked
  vars:
    card_locking: "{{ card_has_data | default(false) and card_locked | bool }}"
  block:
    - name: Make a Pi's boot partition writable
      ansible.builtin.include_tasks: open_boot.yml
      when: card_is_pi

    - name: Cut writes and trim the boot
      ansible.builtin.import_tasks: trim.yml

    - name: Lock the system
      ansible.builtin.include_tasks: lock.yml
      when: card_locking

    - name: Finish what the play has begun
      ansible.builtin.meta: flush_handlers

    - name: Reboot into the new settings
      ansible.builtin.reboot:
      tags: [reboot]
      when:
        - card_is_pi
        - card_locking or [card_settings, card_masks, card_firmware, card_words, card_lazy] | select('changed') | list | length > 0

    - name: Say that the system stays writable
      ansible.builtin.debug:
        msg: >-
          The system stays writable, with its writes cut down, so a power cut can still damage it.
          {{ 'Run this again without card_locked=false to lock it.' if card_has_data | default(false) else
          'There is no data area, and nothing is ever shrunk to make one. To get one, flash the card again
          and run scripts/prepare-card before its first boot.' }}
      when: not card_locking

- name: Check the real mounts
  ansible.builtin.include_tasks: verify.yml
  when: card_has_data | default(false) and card_locked | bool and not ansible_check_mode
