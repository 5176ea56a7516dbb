---
# The loops go by number, so that an address, which may hold a secret, stays out of the output.
- name: Add or change the stations
  vars:
    server_station: "{{ server_stations[item] }}"
  ansible.builtin.command:
    argv:
      - newscomm
      - server
      - station
      - add
      - "-"
      - --name={{ server_station.name }}
      - --at={{ server_station.at | default('hourly') }}
      - --minutes={{ server_station.minutes | default(5) }}
    stdin: "{{ server_station.url | mandatory('give the station a url') }}"
    expand_argument_vars: false
  loop: "{{ range(server_stations | length) | list }}"
  when: server_station.state | default('present') == 'present'
  register: server_station_added
  changed_when: not server_station_added.stdout.startswith('Unchanged')

- name: Remove the stations that are absent
  ansible.builtin.command:
    argv: [newscomm, server, station, remove, --, "{{ server_stations[item].name }}"]
    expand_argument_vars: false
  loop: "{{ range(server_stations | length) | list }}"
  when: server_stations[item].state | default('present') == 'absent'
  register: server_station_removed
  changed_when: server_station_removed.rc == 0
  failed_when: server_station_removed.rc != 0 and 'there is no station' not in server_station_removed.stderr
