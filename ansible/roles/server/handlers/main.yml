---
- name: Restart the server
  ansible.builtin.systemd_service:
    name: newscomm-server
    state: restarted
