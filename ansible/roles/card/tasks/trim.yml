---
- name: Make folders for the system's settings
  ansible.builtin.file:
    path: "{{ card_etc }}/{{ item | dirname }}"
    state: directory
    mode: "0755"
  loop: "{{ card_files | list }}"

- name: Keep logs and swap in memory, and skip cloud-init
  ansible.builtin.copy:
    dest: "{{ card_etc }}/{{ item }}"
    content: "{{ card_files[item] }}"
    mode: "0644"
  loop: "{{ card_files | list }}"
  register: card_settings

- name: Trim a Pi's boot
  when: card_is_pi
  block:
    - name: Mask services that a box does not need
      ansible.builtin.file:
        path: "{{ card_etc }}/systemd/system/{{ item }}"
        src: /dev/null
        state: link
        follow: false
      loop: "{{ card_idle_units }}"
      register: card_masks

    - name: Shorten the firmware's part of the boot
      ansible.builtin.blockinfile:
        path: "{{ card_boot }}/config.txt"
        marker: "# {mark} NewsComm card"
        block: |
          [all]
          auto_initramfs=1
          boot_delay=0
          camera_auto_detect=0
          disable_splash=1
          display_auto_detect=0
          initial_turbo=30
      register: card_firmware

    - name: Repair file systems without asking, and print less
      ansible.builtin.lineinfile:
        path: "{{ card_boot }}/cmdline.txt"
        regexp: '^(?!(?:.* )?{{ item | regex_escape }}(?:\s|$))(.*root=.*?)\s*$'
        line: '\1 {{ item }}'
        backrefs: true
      loop: [fsck.repair=yes, quiet]
      register: card_words

    - name: Spare the system partition writes of time stamps
      ansible.builtin.replace:
        path: "{{ card_etc }}/fstab"
        regexp: '^([^#\s]+[ \t]+/[ \t]+ext4[ \t]+)(?!\S*lazytime)(\S+)'
        replace: '\1\2,noatime,lazytime'
      register: card_lazy
