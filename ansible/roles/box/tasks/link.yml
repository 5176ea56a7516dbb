---
- name: Make the box's keys, if it has none
  ansible.builtin.command:
    argv: [newscomm, device, init, --server, "{{ box_all_settings.sync.server }}"]
  register: box_init
  changed_when: false  # New keys show in the task that adds them.

- name: Read the server's list of keys
  ansible.builtin.command: grep -s " newscomm:{{ box_name }}$" /var/lib/newscomm/server/authorized_keys
  delegate_to: "{{ box_server }}"
  register: box_authorized
  changed_when: false
  failed_when: false

- name: Add the box to the server
  vars:
    box_keys: "{{ box_init.stdout | regex_findall('ssh-ed25519 [A-Za-z0-9+/=]+') }}"
  ansible.builtin.command:
    argv: [newscomm, server, add-box, "{{ box_name }}", --read-key, "{{ box_keys[0] }}", --write-key, "{{ box_keys[1] }}"]
  delegate_to: "{{ box_server }}"
  when: box_keys | reject('in', box_authorized.stdout) | length > 0
  changed_when: true

- name: Check that the box can read its outbox
  ansible.builtin.command:
    argv:  # noqa: command-instead-of-module
      - runuser
      - --user=newscomm
      - --
      - rsync
      - --list-only
      - >-
        --rsh=ssh -i {{ box_all_settings.sync.read_key }} -oUserKnownHostsFile={{ box_known_hosts }}
        -o{{ box_all_settings.sync.ssh_options | join(' -o') }} -oBatchMode=yes -oConnectTimeout=20
      - "{{ box_all_settings.sync.server }}."
    chdir: /
  register: box_reach
  changed_when: false
  failed_when: false

- name: Say why it cannot
  ansible.builtin.fail:
    msg: >-
      The box cannot sync with {{ box_all_settings.sync.server }} {{ box_reach.stderr_lines | first | default('') }}
      Check box_server_address, and that AllowUsers in the server's sshd_config, if set, has newscomm.
  when: box_reach.rc != 0
