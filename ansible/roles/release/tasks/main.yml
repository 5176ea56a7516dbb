---
- name: Build the wheel
  ansible.builtin.import_tasks: wheel.yml

- name: Name the release
  vars:
    release_needs:
      - "{{ lookup('file', release_checkout ~ '/pyproject.toml') }}"
      - "{{ release_packages }}"
      - "{{ [release_python, release_python_version.stdout] }}"
    release_parts:
      - "{{ release_wheel.stat.checksum }}"
      - "{{ release_all_files }}"
      - "{{ query('file', *(release_units | map('regex_replace', '^', release_checkout ~ '/systemd/'))) }}"
  ansible.builtin.set_fact:
    release_libraries: "{{ release_top }}/libraries/{{ (release_needs | to_json | hash)[:12] }}"
    release_folder: "{{ release_top }}/releases/{{ ([release_needs, release_parts] | to_json | hash)[:12] }}"

- name: Look for the release
  ansible.builtin.stat:
    path: "{{ release_folder }}/whole"
  register: release_whole

- name: Install the release beside the running one
  when: not release_whole.stat.exists
  block:
    - name: Make its folders
      ansible.builtin.file:
        path: "{{ release_folder }}/files{{ item }}"
        state: directory
        mode: "0755"
      loop: "{{ (release_all_files | list + release_units | map('regex_replace', '^', '/etc/systemd/system/')) | map('dirname') | unique }}"

    - name: Copy the wheel
      ansible.builtin.copy:
        src: "{{ release_wheel.stat.path }}"
        dest: "{{ release_folder }}/"
        mode: "0644"

    - name: Copy its units
      ansible.builtin.copy:
        src: "{{ release_checkout }}/systemd/{{ item }}"
        dest: "{{ release_folder }}/files/etc/systemd/system/{{ item }}"
        mode: "0644"
      loop: "{{ release_units }}"

    - name: Write its settings
      ansible.builtin.copy:
        content: "{{ release_all_files[item] }}"
        dest: "{{ release_folder }}/files{{ item }}"
        mode: "{{ '0755' if release_all_files[item].startswith('#!') else '0644' }}"
      loop: "{{ release_all_files | list }}"

    - name: Install and check it, which takes minutes the first time
      ansible.builtin.script:
        cmd: assemble {{ ([release_side, release_folder, release_libraries, release_python] + release_packages) | map('quote') | join(' ') }}
        creates: "{{ release_folder }}/whole"
      environment: "{{ release_pip_environment }}"

- name: Switch to the release
  ansible.builtin.script:
    cmd: switch {{ release_folder }} {{ release_home }} {{ release_units | first }}
  register: release_switch
  changed_when: "'Switched' in release_switch.stdout"
