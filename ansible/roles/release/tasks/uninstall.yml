---
- name: List the installed files
  ansible.builtin.find:
    paths: "{{ release_top }}/current/files"
    recurse: true
  register: release_found

- name: Look for the other side, which shares the command
  ansible.builtin.stat:
    path: /opt/newscomm/{{ 'server' if release_side == 'box' else 'box' }}
  register: release_other

- name: Remove the release
  vars:
    release_installed: "{{ release_found.files | map(attribute='path') | map('replace', release_top ~ '/current/files', '') }}"
  block:
    - name: Stop the units
      ansible.builtin.systemd_service:
        name: "{{ item }}"
        state: stopped
        enabled: false
      loop: "{{ release_installed | select('search', '[.](service|timer)$') | map('basename') | sort(reverse=true) }}"

    - name: Remove the files
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: "{{ release_installed | reject('search', '[.]toml$') + [release_top] }}"
      when: not (item == '/usr/local/bin/newscomm' and release_other.stat.exists)

- name: Have systemd forget the units
  ansible.builtin.systemd_service:
    daemon_reload: true
