---
- name: Build the wheel from the checkout
  delegate_to: localhost
  become: false
  throttle: 1
  block:
    - name: Get the build tool
      ansible.builtin.shell:
        cmd: >-
          {{ ansible_playbook_python | quote }} -m venv {{ release_build | quote }} &&
          {{ release_build | quote }}/bin/pip install --quiet hatchling
        creates: "{{ release_build }}/bin/hatchling"

    # The same sources give the same bytes, so the hash names the release.
    - name: Build the wheel
      ansible.builtin.command:
        argv: ["{{ release_build }}/bin/hatchling", build, --target, wheel, --directory, "{{ release_build }}/{{ inventory_hostname }}"]
        chdir: "{{ release_checkout }}"
      register: release_built
      changed_when: false

    - name: Hash the wheel
      ansible.builtin.stat:
        path: "{{ release_build }}/{{ inventory_hostname }}/{{ (release_built.stdout ~ release_built.stderr) | regex_search('[^/]+[.]whl') }}"
      register: release_wheel
