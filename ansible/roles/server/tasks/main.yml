---
- name: Check the system
  ansible.builtin.assert:
    that:
      - ansible_facts.os_family == 'Debian'
      - ansible_facts.service_mgr == 'systemd'
      - ansible_facts.architecture in ['x86_64', 'aarch64']
    fail_msg: >-
      The server needs 64-bit Debian 12, Ubuntu 24.04 or later, with systemd. This is
      {{ ansible_facts.distribution }} {{ ansible_facts.distribution_version }} on {{ ansible_facts.architecture }}.
    quiet: true

- name: Check the console's password
  ansible.builtin.assert:
    that: server_console_password == '' or server_console_password | string | trim | length >= 8
    fail_msg: server_console_password is too short; use 8 characters or more.
    quiet: true

- name: Check the inventory
  ansible.builtin.import_role:
    name: release
    tasks_from: preflight
  vars: &release
    release_side: server
    release_python: "{{ server_python }}"
    release_settings: "{{ server_all_settings }}"
    release_units: [newscomm-server.service]
    release_files: {}
    release_packages: "{{ server_python_packages }}"

# Debian and Ubuntu pack these apart from their own Pythons.
- name: Look for Python's venv module and headers
  ansible.builtin.command:
    argv: ["{{ server_python }}", -c, "import ensurepip, os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')"]
  register: server_python_parts
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install Debian packages
  ansible.builtin.apt:
    name: "{{ server_debian_packages + server_python_debian_packages * (server_python_parts.rc != 0) + server_packages }}"
    install_recommends: false
    update_cache: true

- name: Make the account
  ansible.builtin.import_role:
    name: release
    tasks_from: account
  vars: *release

- name: Make the models' folder
  ansible.builtin.file:
    path: /var/cache/newscomm
    state: directory
    owner: newscomm
    group: newscomm
    mode: u+rwX,go-w
    recurse: true  # Models may have been copied in by hand.
    follow: false

- name: Write the console's password
  ansible.builtin.copy:
    content: "{{ server_console_password }}\n"
    dest: "{{ server_home }}/console-password"
    owner: newscomm
    mode: "0600"
  when: server_console_password != ''
  no_log: true
  notify: Restart the server

- name: Start sshd
  ansible.builtin.systemd_service:
    name: ssh
    state: started

- name: Let the boxes' keys in
  ansible.builtin.blockinfile:
    path: /etc/ssh/sshd_config
    marker: "# {mark} NewsComm"
    block: |
      Match User newscomm
          AuthorizedKeysFile .ssh/authorized_keys "{{ server_home }}/authorized_keys"
      Match all
    validate: /usr/sbin/sshd -t -f %s
  register: server_sshd

# Not left to a handler, which a failed install would drop for good.
- name: Reload sshd  # noqa: no-handler
  ansible.builtin.systemd_service:
    name: ssh
    state: reloaded
  when: server_sshd is changed

- name: Install the server
  ansible.builtin.import_role:
    name: release
  vars: *release

- name: Read who may write to the watch folder
  ansible.builtin.command: getfacl --absolute-names {{ server_home }}/incoming
  register: server_access
  changed_when: false

# Inherited entries let the server read a new file whatever its owner's umask, and need no new login.
- name: Open the watch folder to the admins
  ansible.builtin.command:
    argv: [setfacl, --recursive, --modify, "user:{{ item }}:rwX,default:user:{{ item }}:rwX", "{{ server_home }}/incoming"]
  loop: "{{ ['newscomm'] + server_admins }}"
  when: ('default:user:' ~ item ~ ':rwx') not in server_access.stdout
  changed_when: true

- name: Set the stations
  ansible.builtin.import_tasks: stations.yml
