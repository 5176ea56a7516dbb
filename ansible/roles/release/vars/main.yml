---
release_checkout: "{{ role_path | dirname | dirname | dirname }}"
release_build: "{{ release_checkout }}/build/release"
release_extra: "{{ 'device' if release_side == 'box' else 'server' }}"
release_top: /opt/newscomm/{{ release_side }}
release_home: /var/lib/newscomm/{{ release_side }}
release_toml: "# Ansible writes this file from the inventory.\n{{ {'version': 1} | combine(release_settings) | to_toml }}"
# Everything outside the release's folder that must change with it, by path.
release_all_files: >-
  {{ release_files | combine({
    release_home ~ '/' ~ release_extra ~ '.toml': release_toml,
    '/usr/local/bin/newscomm': lookup('file', role_path ~ '/files/newscomm', rstrip=false),
  }) }}
