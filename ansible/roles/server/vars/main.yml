---
server_home: /var/lib/newscomm/server
server_all_settings: >-
  {{ server_settings | combine(
    {'console': {'password_file': server_home ~ '/console-password'}} if server_console_password else {},
    recursive=true) }}
