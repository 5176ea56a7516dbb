---
- name: Write the networks
  vars:
    box_network_id: "{{ item.ssid | to_uuid }}"
  ansible.builtin.template:
    src: wifi.nmconnection.j2
    dest: /etc/NetworkManager/system-connections/newscomm-{{ box_network_id }}.nmconnection
    mode: "0600"
  loop: "{{ box_wifi }}"
  no_log: true
  diff: false
  register: box_networks

- name: Find networks that have left the inventory
  ansible.builtin.find:
    paths: /etc/NetworkManager/system-connections
    patterns: newscomm-*.nmconnection
    excludes: "{{ box_wifi | map(attribute='ssid') | map('to_uuid') | map('regex_replace', '^(.+)$', 'newscomm-\\1.*') }}"
  register: box_former_networks

- name: Forget them
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ box_former_networks.files | map(attribute='path') }}"

- name: Have NetworkManager read the networks  # noqa: no-handler
  ansible.builtin.command: nmcli connection reload
  when: box_networks is changed
  changed_when: true
