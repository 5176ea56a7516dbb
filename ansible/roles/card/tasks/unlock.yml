---
- name: Inspect the card
  ansible.builtin.import_tasks: inspect.yml

- name: Open a Pi's card
  when: card_is_pi
  block:
    # Unlocking costs two reboots, so a box that was locked with these same inputs stays locked.
    - name: Sum up the checkout and the inventory
      ansible.builtin.set_fact:
        card_stamp: "{{ [sources, settings] | to_json(sort_keys=true) | hash('sha256') }}"
      vars:
        sources: >-
          {{ lookup('ansible.builtin.pipe', 'cd ' ~ (role_path | quote) ~ '/../../.. && find ansible device server shared systemd
          README.md pyproject.toml -name __pycache__ -prune -o -type f -exec cksum {} + | LC_ALL=C sort') }}
        names: "{{ hostvars[inventory_hostname] | select('match', 'box_') | sort }}"
        settings: "{{ names | zip(names | map('extract', hostvars[inventory_hostname])) | list }}"
      no_log: true

    - name: Compare them with the last run's
      ansible.builtin.command:
        argv: [grep, -qsxF, "{{ card_stamp }}", "{{ card_stamp_file }}"]
      register: card_same
      changed_when: false
      failed_when: false
      check_mode: false

    - name: Make the system writable
      ansible.builtin.include_tasks: open.yml
      when: card_same.rc != 0 or not card_is_locked or card_force_unlock | bool or not card_locked | bool

    - name: Mount the data area
      ansible.builtin.include_tasks: data.yml

    - name: Note when the play began
      ansible.builtin.command: touch {{ card_started_file }}
      changed_when: false
