---
- name: Look at the card's third partition
  ansible.builtin.command:
    argv: [blkid, --probe, --output, export, "{{ card_mounts[card_boot].source | regex_replace('1$', '3') }}"]
  register: card_third
  changed_when: false
  failed_when: false
  check_mode: false

# A ruined data area has lost its label, but is still in fstab.
- name: Look for the data area in fstab
  ansible.builtin.command: findmnt --fstab --noheadings --output SOURCE --mountpoint {{ card_data }}
  register: card_listed
  changed_when: false
  failed_when: false
  check_mode: false

- name: Note whether the card has a data area
  ansible.builtin.set_fact:
    card_has_data: "{{ 'LABEL=newscomm' in card_third.stdout_lines or card_listed.stdout is match('PARTUUID=.*-03$') }}"

- name: Set up the data area
  when: card_has_data and not card_is_locked
  vars:
    card_data_device: "{{ card_mounts[card_boot].source | regex_replace('1$', '3') }}"
  block:
    - name: Grow the system into the room that prepare-card left
      ansible.builtin.command: resize2fs {{ card_mounts[card_boot].source | regex_replace('1$', '2') }}
      register: card_grown
      changed_when: "'Nothing to do' not in card_grown.stderr"

    # The first boot gives the card a new id, so this cannot be known earlier.
    - name: Read the partition's id
      ansible.builtin.command: blkid --probe --output value --match-tag PART_ENTRY_UUID {{ card_data_device }}
      register: card_partuuid
      changed_when: false
      failed_when: card_partuuid.stdout == ''
      check_mode: false

    - name: Have it checked, repaired and mounted at each boot
      ansible.builtin.lineinfile:
        path: "{{ card_etc }}/fstab"
        regexp: '^\S+\s+{{ card_data }}\s'
        line: PARTUUID={{ card_partuuid.stdout }} {{ card_data }} ext4 {{ card_data_options }} 0 2

    - name: Mount it now
      block:
        - name: Check and mount the data area
          ansible.builtin.systemd_service: &mount
            name: var-lib-newscomm.mount
            state: started
            daemon_reload: true
      rescue:
        - name: Stop, unless it may be erased
          ansible.builtin.assert:
            that: card_erase_data | bool
            fail_msg: >-
              The data area ({{ card_data_device }}) is beyond repair. To format it, run this again with
              -e card_erase_data=true. The server has the recordings, and the places as of the last sync.

        - name: Format the data area
          ansible.builtin.command: mkfs.ext4 -q -F -L newscomm -m 0 -i 65536 {{ card_data_device }}
          changed_when: true

        - name: Mount the new data area
          ansible.builtin.systemd_service: *mount

    - name: Move Bluetooth pairings to the data area
      ansible.builtin.shell:
        cmd: install -d -m 700 /var/lib/bluetooth && cp -a /var/lib/bluetooth {{ card_data }}/
        creates: "{{ card_data }}/bluetooth"

    - name: Keep later pairings there too
      ansible.builtin.lineinfile:
        path: "{{ card_etc }}/fstab"
        regexp: '^\S+\s+/var/lib/bluetooth\s'
        line: "{{ card_data }}/bluetooth /var/lib/bluetooth none bind,nofail 0 0"

    - name: Mount the pairings
      ansible.builtin.systemd_service:
        name: var-lib-bluetooth.mount
        state: started
        daemon_reload: true
