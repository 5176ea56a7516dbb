---
server_home: /var/lib/newscomm/server
# The compiler is for pocketsphinx.
server_debian_packages: [acl, cmake, gcc, libc6-dev, ninja-build, openssh-server, rsync]
server_python_debian_packages: ["python{{ release_python_version.stdout }}-dev", "python{{ release_python_version.stdout }}-venv"]
server_all_settings: >-
  {{ server_settings | combine(
    {'console': {'password_file': server_home ~ '/console-password'}} if server_console_password else {},
    recursive=true) }}
